"""CSV files in which users' text stays text."""

import csv
from collections.abc import Iterable, Sequence
from typing import IO

Cells = Sequence[str | float | None]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_rows(file: IO[str], rows: Iterable[Cells]) -> None:
    """Write CSV rows. Text that a spreadsheet would run as a formula gets an apostrophe first."""
    csv.writer(file).writerows(
        [f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell for cell in row]
        for row in rows
    )


def cell_text(cell: str) -> str:
    """Return a cell's text without the apostrophe that `write_rows` may have added."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(cell: str) -> bool:
    return cell.lstrip(" ").startswith(_FORMULA_STARTS)
