"""CSV files in which users' text stays text."""

import csv
from collections.abc import Iterable, Sequence
from typing import IO

Cells = Sequence[str | float | None]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_rows(file: IO[str], rows: Iterable[Cells]) -> None:
    """A spreadsheet shows what follows an apostrophe as text."""
    csv.writer(file).writerows(
        [f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell for cell in row]
        for row in rows
    )


def cell_text(cell: str) -> str:
    """Without the apostrophe that `write_rows` may have added."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(cell: str) -> bool:
    return cell.lstrip(" ").startswith(_FORMULA_STARTS)
