"""Splits a tabular file into sentences of equally wide rows, whatever its columns mean."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from clar_allennlp.files import CorpusError, StrPath
from clar_allennlp.files.limits import MAX_SENTENCE_CHARACTERS, MAX_WORDS, over_limit

Column = tuple[str, ...]

_IDS = [str(number) for number in range(1, MAX_WORDS + 2)]
_NO_WORD_ID = re.compile(r"\d+[-.][1-9]\d*")  # CoNLL-U's multiword tokens and empty nodes
_SENTENCE_ID = re.compile(r"#\s*sent_id[\s=]+(.+)")
_FEWEST_COLUMNS = 4  # UP 2.0


@dataclass(slots=True)
class Block:
    """One sentence's cells by column, and the line that each word is on."""

    path: StrPath
    lines: list[int]
    columns: list[Column]
    sentence_id: str | None

    def error(self, cause: str, word: int = 0) -> CorpusError:
        return CorpusError(self.path, self.lines[word], cause)


def read_blocks(path: StrPath, lines: Iterable[tuple[int, str]]) -> Iterator[Block]:
    """A sentence ends at a blank line, or where the IDs start again."""
    rows: list[list[str]] = []
    numbers: list[int] = []
    size = 0
    between_sentences = True
    sentence_id = next_sentence_id = None
    for number, line in lines:
        cells = _split(line)
        if not cells:
            between_sentences = True
            continue
        if cells[0].startswith("#") or (between_sentences and is_title(line)):
            if match := _SENTENCE_ID.match(line):
                next_sentence_id = match[1].strip()
            continue
        if cells[0] == "1":
            if rows:
                yield _block(path, numbers, rows, sentence_id)
            rows, numbers, size, between_sentences = [], [], 0, False
            sentence_id, next_sentence_id = next_sentence_id, None
        elif between_sentences or cells[0] != _IDS[len(rows)]:
            if _NO_WORD_ID.fullmatch(cells[0]):
                continue
            expected = "1 to start a sentence" if between_sentences else len(rows) + 1
            cause = f"expected the word ID {expected}, found {cells[0][:40]!r}"
            raise CorpusError(path, number, cause)
        rows.append(cells)
        numbers.append(number)
        size += len(line)
        if len(rows) > MAX_WORDS:
            raise CorpusError(path, number, over_limit(MAX_WORDS, "words"))
        if size > MAX_SENTENCE_CHARACTERS:
            raise CorpusError(path, number, over_limit(MAX_SENTENCE_CHARACTERS, "characters"))
    if rows:
        yield _block(path, numbers, rows, sentence_id)


def starts_sentence(line: str) -> bool:
    """Whether `read_blocks` starts a sentence at this line. It is much quicker than that."""
    return (
        line.lstrip(" \t").startswith(("1\t", "1 "))
        and _split(line)[0] == "1"
        and not is_title(line)
    )


def is_title(line: str) -> bool:
    """Whether a line between sentences is prose or column names, and not a word's row."""
    cells = _split(line)
    if not cells or cells[0].upper() == "ID" or cells[0].startswith("#"):
        return True
    if "\t" in line.strip():
        return len(cells) < _FEWEST_COLUMNS and not cells[0].isdecimal()
    return len(cells) < _FEWEST_COLUMNS or (cells[0] != "1" and "_" not in cells)


def _split(line: str) -> list[str]:
    # Only ASCII blanks separate: a word may be, or hold, a no-break or ideographic space.
    line = line.strip(" \t")
    if "\t" not in line:
        return [cell for cell in line.split(" ") if cell]
    if " " in line:
        return [cell.strip(" ") for cell in line.split("\t")]
    return line.split("\t")


def _block(
    path: StrPath, lines: list[int], rows: list[list[str]], sentence_id: str | None
) -> Block:
    widths = list(map(len, rows))
    if len(set(widths)) > 1:
        [(usual, _)] = Counter(widths).most_common(1)
        odd = next(word for word, width in enumerate(widths) if width != usual)
        fault = "missing" if widths[odd] < usual else "extra"
        raise CorpusError(
            path,
            lines[odd],
            f"{widths[odd]} columns, but line {lines[widths.index(usual)]} of the same sentence "
            f"has {usual}; look for {fault} APRED columns, or spaces in place of tabs",
        )
    return Block(path, lines, list(zip(*rows, strict=True)), sentence_id)
