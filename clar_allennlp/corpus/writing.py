"""Writes a corpus in the format that the caller names, or that the file's extension stands for."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from clar_allennlp.corpus.conll2009 import format_conll2009
from clar_allennlp.corpus.conllu import ConllupFormatter, format_conllu, format_up1
from clar_allennlp.corpus.jsonl import format_jsonl
from clar_allennlp.corpus.records import sentence_from_json
from clar_allennlp.corpus.sentence import Sentence
from clar_allennlp.files import StrPath, UserError
from clar_allennlp.files.output import COMPRESSIONS, atomic_output

OUTPUT_FORMATS = ("conll09", "conllu", "conllup", "up1", "jsonl")

_FORMAT_OF_SUFFIX = {
    ".conll09": "conll09",
    ".conll": "conll09",
    ".txt": "conll09",
    ".conllu": "conllu",
    ".conllup": "conllup",
    ".jsonl": "jsonl",
}


def write_corpus(
    sentences: Iterable[Sentence | dict[str, Any]],
    path: StrPath,
    *,
    format: str | None = None,
    inputs: Iterable[StrPath | None] = (),
) -> int:
    """
    Write sentences to a file, which appears whole or not at all. A sentence that was read from a
    treebank keeps that file's lines, and its frames replace any that the lines had.

    # Parameters

    sentences : `Sentence`s, or JSON records such as those that `Labeller.label` returns.
    path : The file; `.gz`, `.bz2`, `.xz` or `.zst` compresses it, and "-" is standard output.
        A bad one is refused before the first sentence is taken.
    format : One of `OUTPUT_FORMATS`. By default the extension picks it, and "-" gets `conll09`.
    inputs : Files that must not be written over.

    # Returns

    The number of sentences written.
    """
    if format is None:
        format = "conll09" if path == "-" else _FORMAT_OF_SUFFIX[format_suffix(path)]
    format_sentence = _formatter(format)
    count = 0
    with atomic_output(path, inputs=inputs) as file:
        for count, item in enumerate(sentences, 1):
            try:
                file.write(format_sentence(_as_sentence(item), count))
            except UserError as error:
                raise UserError(f"{path}: sentence {count}: {error}") from None
    return count


def _as_sentence(item: Sentence | dict[str, Any]) -> Sentence:
    if isinstance(item, Sentence):
        return item
    # A cycle was reported when it was read, and such a tree is written as it was given.
    return sentence_from_json(item, on_cycle=lambda cause: None)


def _formatter(name: str) -> Callable[[Sentence, int], str]:
    """A function from a sentence and its number in the file to its lines."""
    formatters: dict[str, Callable[[Sentence, int], str]] = {
        "conll09": lambda sentence, number: format_conll2009(sentence),
        "conllu": format_conllu,
        "conllup": ConllupFormatter(),
        "up1": format_up1,
        "jsonl": format_jsonl,
    }
    if name not in formatters:
        raise UserError(f"the format must be one of {', '.join(OUTPUT_FORMATS)}, but is {name!r}")
    return formatters[name]


def format_suffix(path: StrPath, also: Iterable[str] = ()) -> str:
    """Return the extension before any compression's. It must be a corpus format's or in `also`."""
    known = [*_FORMAT_OF_SUFFIX, *also]
    name = Path(Path(path).name.lower())
    suffix = Path(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix
    if suffix not in known:
        raise UserError(
            f"{path}: the extension picks the format, and must be one of {', '.join(known)}, "
            f"which {', '.join(COMPRESSIONS)} may follow"
        )
    return suffix
