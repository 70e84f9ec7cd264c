"""Splits a tabular file into sentences of equally wide rows, whatever its columns mean."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from clar_allennlp.corpus.faults import ErrorHandler, report
from clar_allennlp.corpus.rows import FEWEST_COLUMNS, read_rows, split_cells
from clar_allennlp.corpus.sniffing import has_brackets
from clar_allennlp.files import CorpusError, StrPath
from clar_allennlp.files.limits import MAX_SENTENCE_CHARACTERS, MAX_WORDS, over_limit

Column = tuple[str, ...]

# CoNLL-U Plus names the file's columns in this comment.
COLUMNS_COMMENT = re.compile(r"^#\s*global\.columns\s*=(.*)", re.MULTILINE)

_IDS = [str(number) for number in range(1, MAX_WORDS + 2)]
_NO_WORD_ID = re.compile(r"\d+[-.][1-9]\d*")  # CoNLL-U's multiword tokens and empty nodes
_BEFORE_FIRST_WORD = ("1-", "0.")  # the IDs of those that stand before word 1
SENTENCE_ID = re.compile(r"^#\s*sent_id[ \t=]+(.+)", re.MULTILINE)
_CONLLU_WIDTH = 10


@dataclass(slots=True)
class Block:
    """
    One sentence of a tabular file.

    # Parameters

    path : The file's name, for error messages.
    lines : The number of the line that each word is on.
    rows : Each word's cells.
    text : All the sentence's lines, with comments, multiword tokens and empty nodes.
    declared : The column names of the last `# global.columns` comment before it.
    columns : The cells by column, as far as the shortest row reaches.
    """

    path: StrPath
    lines: list[int]
    rows: list[list[str]]
    text: str
    declared: tuple[str, ...]
    columns: list[Column] = field(init=False)

    def __post_init__(self) -> None:
        self.columns = list(zip(*self.rows, strict=False))

    @property
    def sentence_id(self) -> str | None:
        """The value of the `# sent_id` comment."""
        match = SENTENCE_ID.search(self.text)
        return match[1].strip() if match else None

    def error(self, cause: str, word: int = 0) -> CorpusError:
        """Make an error that names the line of the word at this position."""
        return CorpusError(self.path, self.lines[word], cause)

    def uneven_rows(self) -> CorpusError | None:
        """Make the error for a row that is wider or narrower than the others, if there is one."""
        widths = list(map(len, self.rows))
        if max(widths) == len(self.columns):
            return None
        counts = Counter(widths)
        usual = max(counts, key=lambda width: (counts[width], width == _CONLLU_WIDTH, width))
        odd = next(word for word, width in enumerate(widths) if width != usual)
        fault = "missing" if widths[odd] < usual else "extra"
        kind = "APRED columns" if min(widths) > _CONLLU_WIDTH and not self.declared else "columns"
        return self.error(
            f"{widths[odd]} columns, but line {self.lines[widths.index(usual)]} of the same "
            f"sentence has {usual}; look for {fault} {kind}, or spaces in place of tabs",
            odd,
        )


def read_blocks(
    path: StrPath, lines: Iterable[tuple[int, str]], on_error: ErrorHandler | None = None
) -> Iterator[Block]:
    """
    Yield the sentences of a table. One ends at a blank line, or where the IDs start again.

    # Parameters

    path : The file's name, for error messages.
    lines : Its numbered lines.
    on_error : If given, it is told of each sentence with a wrong ID, which is then skipped.
    """
    numbers: list[int] = []
    rows: list[list[str]] = []
    own: list[str] = []  # all the lines of the sentence that is being read
    ahead: list[str] = []  # comments and other lines that may belong to the next one
    declared: tuple[str, ...] = ()
    declared_ahead = declared
    size = 0
    in_title, between_sentences, skipping = True, True, False
    for number, cells, line in read_rows(lines):
        if not cells:
            between_sentences, skipping = True, False
            continue
        word_id, cause = cells[0], None
        size += len(line)
        if size > MAX_SENTENCE_CHARACTERS:
            cause = over_limit(MAX_SENTENCE_CHARACTERS, "characters")
        elif not between_sentences and word_id == _IDS[len(rows)] and rows:
            if ahead:
                own += ahead
                ahead = []
            numbers.append(number)
            rows.append(cells)
            own.append(line)
            if len(rows) > MAX_WORDS:
                cause = over_limit(MAX_WORDS, "words")
        elif word_id.startswith("#") and len(cells) == 1:
            ahead.append(line)
            if match := COLUMNS_COMMENT.match(line):
                declared_ahead = tuple(match[1].split())
        elif word_id == "1" and not (in_title and len(cells) == 1):
            if rows:
                yield Block(path, numbers, rows, "\n".join(own), declared)
            numbers, rows, own, ahead, size = [number], [cells], [*ahead, line], [], len(line)
            declared, in_title, between_sentences, skipping = declared_ahead, False, False, False
        elif _NO_WORD_ID.fullmatch(word_id):
            starts = between_sentences or word_id.startswith(_BEFORE_FIRST_WORD)
            (ahead if starts else own).append(line)
        elif in_title and "*" in line and has_brackets(line):
            raise CorpusError(path, number, _span_format(cells))
        elif not (skipping or word_id.upper() == "ID" or (in_title and _is_title(cells))):
            expected = "1 to start a sentence" if between_sentences else len(rows) + 1
            cause = f"expected the word ID {expected}, found {word_id[:40]!r}"
            if rows and between_sentences and word_id != _IDS[len(rows)]:  # that one is whole
                yield Block(path, numbers, rows, "\n".join(own), declared)
        if cause:
            report(CorpusError(path, number, cause), on_error)
            numbers, rows, own, ahead, size, skipping = [], [], [], [], 0, True
    if rows:
        yield Block(path, numbers, rows, "\n".join(own + ahead), declared)


def starts_sentence(line: str) -> bool:
    """Whether this line is a sentence's first word. It is much quicker than `read_blocks`."""
    could_be = line.lstrip(" \t").startswith(("1\t", "1 ", '"1"\t'))
    return could_be and split_cells(line)[0] in ("1", '"1"')


def precedes_sentence(line: str) -> bool:
    """Whether a line just before a first word's is part of that word's sentence."""
    return line.lstrip(" \t").startswith(("#", '"#', *_BEFORE_FIRST_WORD)) or not line.strip()


def _is_title(cells: list[str]) -> bool:
    """Whether a line before the first sentence is prose, and not a word's row."""
    return len(cells) < FEWEST_COLUMNS or "_" not in cells


def _span_format(cells: list[str]) -> str:
    numbered = len(cells) > _CONLLU_WIDTH and cells[1].isdecimal() and cells[2].isdecimal()
    name = "CoNLL-2012 (OntoNotes)" if numbered else "CoNLL-2005"
    return (
        f"this is {name}, whose arguments are bracketed spans; that format isn't read, "
        "so convert it to one with head words, such as CoNLL-2009"
    )
