"""Splits the lines of a tabular file into cells, and undoes what exporting programs do to them."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from more_itertools import rstrip

Row = tuple[int, list[str], str]  # a line's number, its cells, and those joined by tabs

FEWEST_COLUMNS = 4  # UP 2.0's

_QUOTED_PADDING = '\t""'  # an empty cell that fills a row up, where all cells are quoted
_QUOTED_CELL = re.compile(r'"([^"]|"")*"')
# A spreadsheet quotes a cell for a quotation mark or a separator in it, or else quotes all text.
_REASON_TO_QUOTE = re.compile(r'^"_"$|^"#[ a-z]|.(""|[,;]).')
_ERROR_CELL = re.compile(r"#(N/A|[A-Z/0]+[!?])\t+\S")  # such as `#REF!`, which is no comment
_WHITE_SPACE_TAGS = frozenset(("SPACE", "_SP"))  # spaCy's
_CELLS_AFTER_LEMMA = 7  # in CoNLL-U


def read_rows(lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
    """
    Yield each line as a row in Unicode NFC. A blank line has no cells, and a
    comment has one. Cells that a spreadsheet has quoted are unquoted, and a row of spaCy's whose
    word is a tab or a line break becomes one row whose word is a space.
    """
    quotes_are_text = from_spreadsheet = False
    broken: Row | None = None  # an ID whose word seems to be a line break
    for number, line in lines:
        if not line.isascii():
            line = normalize("NFC", line)
        # Nearly every line is a clean row, which takes this short cut.
        if line and line[-1] != "\t" and " " not in line and '"' not in line and not broken:
            cells = line.split("\t")
            if len(cells) > 1 and cells[1] and cells[0].isdecimal():
                yield number, cells, line
                continue
        if line.endswith(_QUOTED_PADDING):
            line = "\t".join(rstrip(line.split("\t"), lambda cell: cell == '""'))
        cells = split_cells(line) if line else []
        if broken:
            if not cells:
                continue
            continues = line[0] in " \t" and not _WHITE_SPACE_TAGS.isdisjoint(cells)
            yield _white_space_row(broken[0], broken[1][0], cells) if continues else broken
            broken = None
            if continues:
                continue
        if '"' in line and not quotes_are_text:
            quoted = [cell for cell in cells if '"' in cell]
            # A spreadsheet never leaves a quotation mark bare, so one such settles the matter.
            quotes_are_text = not all(map(_QUOTED_CELL.fullmatch, quoted))
            from_spreadsheet = from_spreadsheet or any(map(_REASON_TO_QUOTE.search, quoted))
            if from_spreadsheet and not quotes_are_text:
                cells = [cell[1:-1].replace('""', '"') if '"' in cell else cell for cell in cells]
        if len(cells) == 1 and "\t" in line and cells[0].isdecimal():
            broken = number, cells, cells[0]
        elif len(cells) > 1 and not cells[1] and not _WHITE_SPACE_TAGS.isdisjoint(cells):
            yield _white_space_row(number, cells[0], cells)
        else:
            yield number, cells, "\t".join(cells)
    if broken:
        yield broken


def split_cells(line: str) -> list[str]:
    """Split at tabs, or at spaces in a line without tabs. A comment or short title stays whole."""
    # Only ASCII blanks separate: a word may be, or hold, a no-break or ideographic space.
    row = line.strip(" \t")
    if row.startswith(("#", '"#')) and not _ERROR_CELL.match(row):
        return [line.lstrip(" \t").rstrip("\t")]
    if "\t" not in row:
        cells = [cell for cell in row.split(" ") if cell]
        return [row] if 0 < len(cells) < FEWEST_COLUMNS else cells
    padded = row.split("\t")
    if " " not in row:
        return padded
    cells = [cell.strip(" ") for cell in padded]
    if padded[1] and not cells[1]:  # the word is nothing but spaces, and so may its lemma be
        cells[1:3] = [cell.strip(" ") or cell for cell in padded[1:3]]
    return cells


def _white_space_row(number: int, word_id: str, cells: list[str]) -> Row:
    cells = [word_id, " ", " ", *cells[-_CELLS_AFTER_LEMMA:]]
    return number, cells, "\t".join(cells)
