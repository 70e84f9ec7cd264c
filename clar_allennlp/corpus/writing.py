"""Picks the format to write from the file's extension."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from clar_allennlp.corpus.conll2009 import format_conll2009
from clar_allennlp.corpus.conllu import format_conllu
from clar_allennlp.corpus.jsonl import format_jsonl
from clar_allennlp.corpus.records import sentence_from_json
from clar_allennlp.corpus.sentence import Sentence
from clar_allennlp.files import StrPath, UserError
from clar_allennlp.files.output import COMPRESSIONS, atomic_output

_FORMATTERS = {
    "conll09": format_conll2009,
    "conllu": format_conllu,
    "conllup": format_conllu,
    "up1": format_conllu,
    "jsonl": format_jsonl,
}
OUTPUT_FORMATS = tuple(_FORMATTERS)
_FORMATS = {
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
    """Write the file whole or not at all, and return the number of sentences."""
    format_sentence = _FORMATTERS[
        format or ("conll09" if path == "-" else _FORMATS[format_suffix(path)])
    ]
    count = 0
    with atomic_output(path, inputs=inputs) as file:
        for count, item in enumerate(sentences, 1):
            try:
                file.write(
                    format_sentence(
                        item if isinstance(item, Sentence) else sentence_from_json(item)
                    )
                )
            except UserError as error:
                raise UserError(f"{path}: sentence {count}: {error}") from None
    return count


def format_suffix(path: StrPath, also: Iterable[str] = ()) -> str:
    """The extension before any compression's, which must be a corpus format's or in `also`."""
    known = [*_FORMATS, *also]
    name = Path(Path(path).name.lower())
    suffix = Path(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix
    if suffix not in known:
        raise UserError(
            f"{path}: the extension picks the format, and must be one of {', '.join(known)}, "
            f"which {', '.join(COMPRESSIONS)} may follow"
        )
    return suffix
