"""Decides where, and in which format, the labelled sentences of each input file go."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clar_allennlp.corpus.reading import parse_corpus
from clar_allennlp.corpus.sniffing import recognise_format
from clar_allennlp.corpus.writing import format_suffix
from clar_allennlp.files import StrPath, UserError, read_lines
from clar_allennlp.files.output import COMPRESSIONS

# Each output format, with the extension that it gets in a folder.
SUFFIXES = {
    "view": ".txt",
    "html": ".html",
    "jsonl": ".jsonl",
    "srl_bert": ".jsonl",
    "conll09": ".conll09",
    "conll": ".conll09",
    "conllu": ".conllu",
    "conllup": ".conllup",
    "up1": ".conllu",
}
_TELLING_SUFFIXES = (".html", ".jsonl", ".conll09", ".conllu", ".conllup")  # named as their formats


class Destination(NamedTuple):
    """An output file, or "-" for standard output, with its format and the inputs that fill it."""

    path: StrPath
    format: str
    inputs: list[StrPath]


def plan_destinations(
    inputs: Sequence[StrPath], output: StrPath, output_format: str | None, encoding: str
) -> list[Destination]:
    """
    Pair the inputs with outputs, or raise UserError if any work would be lost. Nothing is written.

    The parameters are those of `label_files`.
    """
    if output_format not in (None, *SUFFIXES):
        raise UserError(f"the output's format must be one of {', '.join(SUFFIXES)}")
    files = [found for given in inputs for found in _files_in(given, output)]
    if not files:
        raise UserError("there is no input file")
    if output == "-":
        return [Destination("-", output_format or "view", [path for path, _ in files])]
    many = len(inputs) > 1 or Path(inputs[0]).is_dir()
    if not (os.fspath(output).endswith(("/", os.sep)) or Path(output).is_dir()):
        if not many:
            return [Destination(output, _format_of_file(output, output_format), [inputs[0]])]
        if Path(output).suffix or Path(output).exists():
            raise UserError(f"{output}: several inputs need a folder, such as --output labelled/")
    destinations = []
    for path, name in files:
        own_format = output_format or _format_like_input(path, encoding)
        stem, _, compression = _split_name(name)
        renamed = name.with_name(stem + SUFFIXES[own_format] + compression)
        destinations.append(Destination(Path(output, renamed), own_format, [path]))
    _refuse_clashes(destinations)
    return destinations


def _files_in(given: StrPath, output: StrPath) -> Iterator[tuple[StrPath, Path]]:
    """Yield each file with the path that it has within the output folder."""
    folder = Path(given)
    if given == "-" or not folder.is_dir():
        yield given, Path("stdin" if given == "-" else folder.name)
        return
    own_output = Path(output).resolve()
    found = False
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in name.parts)
        is_earlier_output = any((folder / up).resolve() == own_output for up in name.parents[:-1])
        if path.is_file() and not is_hidden and not is_earlier_output:
            found = True
            yield path, name
    if not found:
        raise UserError(f"{given}: the folder has no files to label")


def _split_name(path: StrPath) -> tuple[str, str, str]:
    """Return a file's stem, its extension in small letters, and its compression's extension."""
    name = Path(Path(path).name)
    compression = name.suffix if name.suffix.lower() in COMPRESSIONS else ""
    name = Path(name.name.removesuffix(compression))
    return name.stem, name.suffix.lower(), compression


def _format_of_file(path: StrPath, wanted: str | None) -> str:
    if wanted is None:
        suffix = format_suffix(path, also=[".html"])
        return suffix[1:] if suffix in _TELLING_SUFFIXES else "conll09"
    _, suffix, _ = _split_name(path)
    if suffix in _TELLING_SUFFIXES and suffix != SUFFIXES[wanted]:
        raise UserError(
            f"{path}: this extension and --to {wanted} name different formats; --to is for "
            "standard output, a folder, or a file whose extension leaves the format open"
        )
    return wanted


def _format_like_input(path: StrPath, encoding: str) -> str:
    """A corpus keeps its format, and text becomes JSON Lines."""
    _, suffix, _ = _split_name(path)
    if suffix in _TELLING_SUFFIXES and suffix != ".html":
        return suffix[1:]
    if path != "-" and Path(path).is_file():  # a pipe can be read only once
        with suppress(UserError, OSError, StopIteration):  # any fault is reported when it is read
            kind, lines = recognise_format(read_lines(path, encoding))
            if kind == "conll":
                source = next(parse_corpus(path, lines, on_error=lambda error: None)).source
                return "conll09" if source and "PHEAD" in source.columns else "conllu"
    return "jsonl"


def _refuse_clashes(destinations: list[Destination]) -> None:
    sources = {Path(destination.inputs[0]).resolve() for destination in destinations}
    taken: dict[str, StrPath] = {}
    for path, _, (source,) in destinations:
        if Path(path).resolve() in sources:
            raise UserError(f"{path}: the output would replace its own input; name another folder")
        key = os.fspath(path).casefold()  # some file systems take such names for one
        if key in taken:
            raise UserError(f"{taken[key]} and {source} would both be written to {path}")
        taken[key] = source
