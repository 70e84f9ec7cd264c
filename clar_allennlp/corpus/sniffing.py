"""Tells tables, JSON Lines and plain text apart by their first lines. A name says nothing."""

import re
from collections.abc import Iterator
from itertools import chain, islice

Lines = Iterator[tuple[int, str]]

_MOST_LINES = 5_000  # that are held while looking, with comments and blank lines
_MOST_CONTENT_LINES = 50  # without them
_MOST_LINES_BEFORE_JSON = 10  # prose may quote some JSON further down
# An array or an indented object counts too, so that it is refused and not labelled as text.
_JSON_START = re.compile(r'\[?\s*\{\s*"')
_TABLE_COMMENT = re.compile(r"#\s*global\.columns\s*=|#begin document \(")
_BRACKET_CELL = re.compile(r"(\([^\s()*]+)+\*\)*")  # such as `(A0*`, in CoNLL-2005 and 2012


def recognise_format(lines: Lines) -> tuple[str, Lines]:
    """
    Find out what kind of file the numbered lines come from.

    # Returns

    `conll` (any tabular layout), `jsonl` or `text`, and all the lines again.
    """
    start: list[tuple[int, str]] = []
    content: list[str] = []
    for number, line in islice(lines, _MOST_LINES):
        start.append((number, line))
        line = line.strip()
        if _TABLE_COMMENT.match(line) or _starts_a_table(line):
            return "conll", chain(start, lines)
        if line and not line.startswith("#"):
            content.append(line)
        if len(content) == _MOST_CONTENT_LINES or (content and _JSON_START.match(content[0])):
            break
    starts = ("".join(content[first : first + 3]) for first in range(_MOST_LINES_BEFORE_JSON + 1))
    if any(map(_JSON_START.match, starts)):
        return "jsonl", chain(start, lines)
    is_table = len(content) > 1 and all(map(_has_star_cell, content[:2]))
    return "conll" if is_table and any(map(has_brackets, content)) else "text", chain(start, lines)


def has_brackets(line: str) -> bool:
    """Whether a row opens a phrase in the notation of CoNLL-2005 and 2012."""
    return "*" in line and any(map(_BRACKET_CELL.fullmatch, line.split()[1:]))


def _has_star_cell(line: str) -> bool:
    return any(cell.rstrip(")").endswith("*") for cell in line.split()[1:])


def _starts_a_table(line: str) -> bool:
    cells = line.split()
    if cells[:1] not in (["1"], ['"1"']):  # a spreadsheet may quote every cell
        return False
    if line.count("\t") == 3 and "_" in cells:  # UP 2.0
        return True
    return line.count("\t") >= 9 or (len(cells) >= 10 and "_" in cells)
