"""Reads the pairs of labels that a user already knows, from a config or from a small table."""

import csv
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from clar_allennlp.corpus.spreadsheets import cell_text
from clar_allennlp.files import CorpusError, StrPath, UserError, read_lines

MAX_LINES = 100_000

_SEPARATORS = "\t;, "  # where two fit a table equally well, the earlier one is taken
_COLUMNS = ["target", "source"]
HEADER_HINT = "a title or a header is skipped only down to a row that reads `target,source`"

GivenPairs = Mapping[str, str] | StrPath
_Rows = list[tuple[int, list[str]]]  # each row's line number and cells


class GivenPair(NamedTuple):
    """One of a user's pairs, with the number of its line if it came from a file."""

    target: str
    source: str
    line: int | None = None


def read_label_pairs(given: GivenPairs, encoding: str = "utf-8") -> dict[str, str]:
    """
    Reads a user's pairs without a model, so that their target labels can join a vocabulary.

    # Parameters

    given : A mapping from target label to source label, or the path of a table. The table has a
        target label and a source label on each line, with a tab, a semicolon, a comma or spaces
        between them. Under a header with the columns `target` and `source`, these may come in
        any order and beside other columns.
    encoding : The table's encoding.

    # Returns

    The source label of each target label, in the order given.
    """
    return {pair.target: pair.source for pair in list_label_pairs(given, encoding)}


def list_label_pairs(given: GivenPairs, encoding: str = "utf-8") -> list[GivenPair]:
    """Reads pairs as `read_label_pairs` does, and keeps their lines for later error messages."""
    if isinstance(given, Mapping):
        for target, source in given.items():
            if not isinstance(source, str):
                raise UserError(f"the pair of {target!r} must be one source label, not {source!r}")
        return [GivenPair(*pair) for pair in given.items()]
    pairs: dict[str, GivenPair] = {}
    for pair in _table_pairs(given, encoding):
        first = pairs.setdefault(pair.target, pair)
        if first.source != pair.source:
            cause = (
                f"the target label {pair.target!r} is already paired with {first.source!r} on "
                f"line {first.line}; the target's labels go in the first column"
            )
            raise CorpusError(given, pair.line, cause)
    if not pairs:
        raise CorpusError(given, None, "the table has no pair of a target and a source label")
    return list(pairs.values())


def _table_pairs(path: StrPath, encoding: str) -> Iterator[GivenPair]:
    lines = list(islice(read_lines(path, encoding), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        raise CorpusError(path, None, f"there are over {MAX_LINES:,} lines, which is the limit")
    readings = [_rows(path, lines, separator) for separator in _SEPARATORS]
    rows = max(readings, key=lambda rows: (_header(rows) is not None, _two_cell_rows(rows)))
    header = _header(rows)
    names = _COLUMNS if header is None else _column_names(rows[header][1])
    for number, cells in rows if header is None else rows[header + 1 :]:
        if len(cells) < 2 or any(cells[len(names) :]):
            cause = f"expected a target label and a source label; {HEADER_HINT}"
            raise CorpusError(path, number, cause)
        named = dict(zip(names, cells, strict=False))
        target, source = (named.get(column) for column in _COLUMNS)
        if target and source:  # a label beside an empty cell is left to matching
            yield GivenPair(target, source, number)


def _rows(path: StrPath, lines: list[tuple[int, str]], separator: str) -> _Rows:
    """Splits the lines at one separator, and leaves out empty rows and comments."""
    rows = []
    for number, line in lines:
        line = line.strip() if separator == " " else line
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise CorpusError(path, number, str(error)) from None
        cells = [cell_text(cell).strip() for cell in cells]
        # `#` is also a tag of the Penn Treebank.
        is_comment = line.startswith("# ") and not (cells[0] == "#" and len(cells) == 2)
        if any(cells) and not is_comment:
            rows.append((number, cells))
    return rows


def _column_names(cells: list[str]) -> list[str]:
    return [cell.lower().removesuffix("label").rstrip(" _") for cell in cells]


def _header(rows: _Rows) -> int | None:
    """Finds the index of the row that names the columns."""
    headers = (i for i, (_, cells) in enumerate(rows) if {*_COLUMNS} <= {*_column_names(cells)})
    return next(headers, None)


def _two_cell_rows(rows: _Rows) -> int:
    return sum(len(cells) >= 2 and not any(cells[2:]) for _, cells in rows)
