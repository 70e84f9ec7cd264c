"""Splits the lines of a tabular file into cells, and undoes what exporting programs do to them."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

Row = tuple[int, list[str]]  # a line's number and its cells

FEWEST_COLUMNS = 4  # UP 2.0's

_QUOTED_CELL = re.compile(r'"([^"]|"")*"')
# A spreadsheet quotes a cell for a quotation mark or a separator in it, or else quotes all text.
_REASON_TO_QUOTE = re.compile(r'^"_"$|^"#[ a-z]|.(""|[,;]).')
_WHITE_SPACE_TAGS = frozenset(("SPACE", "_SP"))  # spaCy's
_CELLS_AFTER_LEMMA = 7  # in CoNLL-U


def read_rows(lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
    """
    Yield each line's number and its cells in Unicode NFC. A blank line has no cells, and a
    comment has one. Cells that a spreadsheet has quoted are unquoted, and a row of spaCy's whose
    word is a tab or a line break becomes one row whose word is a space.
    """
    quotes_are_text = from_spreadsheet = False
    broken: Row | None = None  # an ID whose word seems to be a line break
    for number, line in lines:
        line = normalize("NFC", line)
        cells = split_cells(line)
        if broken:
            if not cells:
                continue
            continues = line[0] in " \t" and not _WHITE_SPACE_TAGS.isdisjoint(cells)
            yield (broken[0], _white_space_row(broken[1][0], cells)) if continues else broken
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
            broken = number, cells
        elif len(cells) > 1 and not cells[1] and not _WHITE_SPACE_TAGS.isdisjoint(cells):
            yield number, _white_space_row(cells[0], cells)
        else:
            yield number, cells
    if broken:
        yield broken


def split_cells(line: str) -> list[str]:
    """Split at tabs, or at spaces in a line without tabs. A comment or short title stays whole."""
    # Only ASCII blanks separate: a word may be, or hold, a no-break or ideographic space.
    row = line.strip(" \t")
    if "\t" in row and " " not in row and row[0] != "#":
        return row.split("\t")
    if row.startswith(("#", '"#')):
        return [line.lstrip(" \t").rstrip("\t")]
    if "\t" not in row:
        cells = [cell for cell in row.split(" ") if cell]
        return [row] if 0 < len(cells) < FEWEST_COLUMNS else cells
    padded = row.split("\t")
    cells = [cell.strip(" ") for cell in padded]
    if padded[1] and not cells[1]:  # the word is nothing but spaces, and so may its lemma be
        cells[1:3] = [cell.strip(" ") or cell for cell in padded[1:3]]
    return cells


def _white_space_row(word_id: str, cells: list[str]) -> list[str]:
    return [word_id, " ", " ", *cells[-_CELLS_AFTER_LEMMA:]]
