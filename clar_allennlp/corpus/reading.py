"""Reads a corpus in any known format, which it recognises from the content."""

from collections.abc import Iterator
from itertools import chain

from clar_allennlp.corpus import up2
from clar_allennlp.corpus.blocks import Block, read_blocks
from clar_allennlp.corpus.faults import ErrorHandler, report
from clar_allennlp.corpus.jsonl import parse_jsonl
from clar_allennlp.corpus.layouts import CONLLU, UP2, Layout, LayoutRecogniser, declared_layout
from clar_allennlp.corpus.parsing import parse_block, parse_stand_off
from clar_allennlp.corpus.sentence import Sentence
from clar_allennlp.corpus.sniffing import Lines, recognise_format
from clar_allennlp.corpus.untouched import settle_unmarked
from clar_allennlp.files import CorpusError, StrPath, read_lines

_HAS_WORDS = "--words is for UP 2.0 files, and this file has its own words"


def read_corpus(
    path: StrPath,
    *,
    words: StrPath | None = None,
    encoding: str = "utf-8",
    on_error: ErrorHandler | None = None,
) -> Iterator[Sentence]:
    """
    Stream the sentences of a file in CoNLL-2009, CoNLL-U, a proposition bank's layout or JSON
    Lines. A fault raises `CorpusError`, which names the file, the line and the cause.

    # Parameters

    path : The file, compressed or not; "-" is standard input.
    words : The UD file that a stand-off UP 2.0 file annotates.
    encoding : The encoding of both files.
    on_error : If given, it is called with the error of each bad sentence or line, which is then
        skipped. A fault of the whole file, such as NULs or damaged compression, is still raised.
    """
    lines = read_lines(path, encoding, as_written=True, lenient=on_error is not None)
    return parse_corpus(path, lines, words=words, encoding=encoding, on_error=on_error)


def parse_corpus(
    path: StrPath,
    lines: Lines,
    *,
    words: StrPath | None = None,
    encoding: str = "utf-8",
    on_error: ErrorHandler | None = None,
) -> Iterator[Sentence]:
    """Do what `read_corpus` does, with the numbered `lines` of a file that is open already."""
    kind, lines = recognise_format(lines)
    if kind == "jsonl":
        if words is not None:
            raise CorpusError(path, 1, _HAS_WORDS)
        yield from parse_jsonl(path, lines, on_error)
        return
    blocks = read_blocks(path, lines, on_error)
    if (first := next(blocks, None)) is None:
        cause = "no sentences found; expected CoNLL-2009 or CoNLL-U with tabs between the columns, "
        cause += "or JSON Lines"
        raise CorpusError(path, None, cause)
    blocks = chain([first], blocks)
    stand_off = _stand_off_layout(first)
    if stand_off and words is not None:
        trees = read_blocks(words, read_lines(words, encoding))
        yield from _join(blocks, stand_off, trees, on_error)
    elif stand_off:
        raise first.error(
            f"{len(stand_off)} columns, as in UP 2.0, which has no words; "
            "join it to its UD file with `clar convert IN OUT --words UD_FILE`"
        )
    elif words is not None:
        raise first.error(_HAS_WORDS)
    else:
        yield from settle_unmarked(path, _parse_blocks(blocks, on_error))


def _stand_off_layout(block: Block) -> Layout | None:
    layout, width = declared_layout(block.declared) or UP2, len(block.columns)
    return layout if "FORM" not in layout and width == len(layout) else None


def _parse_blocks(blocks: Iterator[Block], on_error: ErrorHandler | None) -> Iterator[Sentence]:
    recogniser = LayoutRecogniser()
    for block in blocks:
        try:
            sentence = parse_block(block, recogniser.layout_of(block))
        except CorpusError as error:
            # A row that lost or gained a cell explains whatever else then went wrong.
            report(block.uneven_rows() or error, on_error)
        else:
            yield sentence


def _join(
    blocks: Iterator[Block], layout: Layout, trees: Iterator[Block], on_error: ErrorHandler | None
) -> Iterator[Sentence]:
    """Yield the UD file's sentences with the frames of the stand-off `blocks`."""
    for block in blocks:
        try:
            sentence = parse_block(up2.find_words(block, trees), CONLLU)
            sentence.frames = parse_stand_off(block, layout)
        except CorpusError as error:
            report(error, on_error)
        else:
            sentence.annotated, sentence.line = True, block.lines[0]
            yield sentence
