"""Recognises a file's layout from its content, since a downloaded file's name says nothing."""

from collections.abc import Callable, Iterator
from itertools import chain
from unicodedata import normalize

from clar_allennlp.corpus import conll2009, conllu, up2
from clar_allennlp.corpus.blocks import Block, read_blocks
from clar_allennlp.corpus.faults import ErrorHandler
from clar_allennlp.corpus.jsonl import parse_jsonl
from clar_allennlp.corpus.sentence import Sentence
from clar_allennlp.corpus.sniffing import recognise_format
from clar_allennlp.files import CorpusError, StrPath, read_lines

Parser = Callable[[Block], Sentence]

# In two proposition banks a sentence without predicates looks like plain CoNLL-U, so such
# sentences wait for one that tells the layout, until they have this many words together.
_LOOKAHEAD_WORDS = 5_000
_HAS_WORDS = "--words is for UP 2.0 files, and this file has its own words"


def read_corpus(
    path: StrPath,
    *,
    words: StrPath | None = None,
    encoding: str = "utf-8",
    on_error: ErrorHandler | None = None,
) -> Iterator[Sentence]:
    """Stream the sentences of a file in any known layout; "-" is standard input."""
    return parse_corpus(
        path,
        read_lines(path, encoding, as_written=True),
        words=words,
        encoding=encoding,
        on_error=on_error,
    )


def parse_corpus(
    path: StrPath,
    lines: Iterator[tuple[int, str]],
    *,
    words: StrPath | None = None,
    encoding: str = "utf-8",
    on_error: ErrorHandler | None = None,
) -> Iterator[Sentence]:
    """`read_corpus` for a caller that has opened the file already."""
    kind, lines = recognise_format(lines)
    if kind == "jsonl":
        if words is not None:
            raise CorpusError(path, 1, _HAS_WORDS)
        yield from parse_jsonl(path, lines, on_error)
        return
    blocks = read_blocks(path, ((n, normalize("NFC", line)) for n, line in lines))
    first = next(blocks, None)
    if first is None:
        cause = "no sentences found; expected CoNLL-2009, CoNLL-U or JSON Lines"
        raise CorpusError(path, None, cause)
    blocks = chain([first], blocks)
    if words is not None:
        if len(first.columns) != up2.WIDTH:
            raise first.error(_HAS_WORDS)
        yield from up2.parse_up2(blocks, read_blocks(words, read_lines(words, encoding)))
    elif len(first.columns) == up2.WIDTH:
        raise first.error(
            f"{up2.WIDTH} columns, as in UP 2.0, which has no words; "
            "join it to its UD file with `clar convert IN OUT --words UD_FILE`"
        )
    else:
        yield from _parse_blocks(blocks)


def _parse_blocks(blocks: Iterator[Block]) -> Iterator[Sentence]:
    waiting: list[Block] = []
    words = 0
    for block in blocks:
        waiting.append(block)
        words += len(block.lines)
        if parser := _recognise(block):
            yield from map(parser, chain(waiting, blocks))
            return
        if words > _LOOKAHEAD_WORDS:
            yield from map(conllu.parse_conllu, waiting)
            waiting.clear()
    yield from map(conllu.parse_conllu, waiting)


def _recognise(block: Block) -> Parser | None:
    """The parser for the file that has this sentence, or None if it may be plain CoNLL-U."""
    cells = block.columns
    if len(cells) < conllu.WIDTH:
        return conllu.parse_conllu  # which names the widths that are known
    if _is_conll2009(block):
        return conll2009.parse_conll2009
    if "Y" in cells[8]:
        return conllu.parse_up1
    if len(cells) > conllu.WIDTH:
        return conllu.parse_up_english
    if conllu.FINNISH_ROLE in "".join(cells[8]) or conllu.FINNISH_SENSE in "".join(cells[9]):
        return conllu.parse_finnish
    return None


def _is_conll2009(block: Block) -> bool:
    """Widths overlap, so go by where the heads are: column 7 in CoNLL-U, else 9 or 10."""
    cells = block.columns
    ud_heads, *heads = (sum(map(str.isdecimal, cells[index])) for index in (6, 8, 9))
    if max(heads) != ud_heads:
        return max(heads) > ud_heads
    # Without a tree, UP shows by its `Y` in column 9 or its `V` in the first APRED column.
    return len(cells) >= conll2009.BLIND_WIDTH and not (
        "Y" in cells[8] or any("V" in cell.split("|") for cell in cells[11])
    )
