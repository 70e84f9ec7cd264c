"""Picks the format to write from the file's extension."""

from collections.abc import Callable, Iterable
from pathlib import Path

from clar_allennlp.corpus.conll2009 import format_conll2009
from clar_allennlp.corpus.conllu import format_conllu
from clar_allennlp.corpus.jsonl import format_jsonl
from clar_allennlp.corpus.sentence import Sentence
from clar_allennlp.files import StrPath, UserError
from clar_allennlp.files.output import COMPRESSIONS, atomic_output

_FORMATS = {
    ".conll09": format_conll2009,
    ".conll": format_conll2009,
    ".txt": format_conll2009,
    ".conllu": format_conllu,
    ".jsonl": format_jsonl,
}


def write_corpus(
    sentences: Iterable[Sentence], path: StrPath, *, inputs: Iterable[StrPath | None] = ()
) -> int:
    """
    Write the file whole or not at all, and never over one of `inputs`. Return the sentence count.

    "-" writes CoNLL-2009 to standard output. A bad `path` is refused before a sentence is taken.
    """
    format_sentence = _format_for(path)
    count = 0
    with atomic_output(path, inputs=inputs) as file:
        for count, sentence in enumerate(sentences, 1):
            try:
                file.write(format_sentence(sentence))
            except UserError as error:
                raise UserError(f"{path}: sentence {count}: {error}") from None
    return count


def _format_for(path: StrPath) -> Callable[[Sentence], str]:
    return format_conll2009 if path == "-" else _FORMATS[format_suffix(path)]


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
