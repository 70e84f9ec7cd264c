"""Tells the line breaks of wrapped text from those that end a heading or a sentence."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import regex

NumberedLine = tuple[int, str]

_FULL = 0.85  # of the width; text that was set in a proportional font has ragged lines
_ENOUGH_LINES = 4  # to show how a text is laid out
# A block of lines is judged together. Past this size it ends with the next line that ends in a
# stop, and at ten times the size wherever it is, so that memory stays flat.
_BLOCK_CHARACTERS = 20_000

_ENDS_IN_STOP = regex.compile(r"(?r)[\p{Sentence_Terminal}…][\p{Pi}\p{Pf}\p{Pe}\"'\s]*$")
_ENDS_IN_MID_SENTENCE = regex.compile(r"(?r)(?:[,，、]|(?<!\S)\p{Lu}\p{Ll}{0,2}\.)\s*$")  # `Dr.`
_STARTS_IN_MID_SENTENCE = regex.compile(r"\s*[(\"“]?\p{Ll}")
_LIST_ITEM = regex.compile(r"\s*(?:[-*•#]+|\d{1,2}\)|\p{Ll}\))\s")
_FIRST_WORD = regex.compile(r"\p{ea=W}|\p{lb=SA}|\S+")


def unwrap(lines: Iterable[NumberedLine]) -> Iterator[list[NumberedLine]]:
    """Group the lines so that no sentence runs from one group into the next. Blank lines go."""
    for block in _blocks(lines):
        breaks = _hard_breaks([line.rstrip() for _, line in block])
        ends = [index + 1 for index, is_hard in enumerate(breaks) if is_hard]
        yield from (block[start:end] for start, end in pairwise([0, *ends, len(block)]))


def _blocks(lines: Iterable[NumberedLine]) -> Iterator[list[NumberedLine]]:
    block: list[NumberedLine] = []
    size = 0
    for number, line in lines:
        if line.strip():
            block.append((number, line))
            size += len(line)
            limit = _BLOCK_CHARACTERS * (1 if _ends_in_stop(line) else 10)
            if size < limit:
                continue
        if block:
            yield block
        block, size = [], 0
    if block:
        yield block


def _ends_in_stop(line: str) -> bool:
    return bool(_ENDS_IN_STOP.search(line) and not _ENDS_IN_MID_SENTENCE.search(line))


def _hard_breaks(lines: list[str]) -> list[bool]:
    """For each line but the last, say whether it surely ends a sentence."""
    width = sorted(map(len, lines))[len(lines) * 9 // 10]  # a long address may stick out
    stopped = [*map(_ends_in_stop, lines)]
    # A line is full if the next one's first word would not have fitted on it.
    full = [
        len(line) + 1 + len(_FIRST_WORD.findall(following)[0]) > _FULL * width
        for line, following in pairwise(lines)
    ]
    unfinished = [
        bool(_ENDS_IN_MID_SENTENCE.search(line) or _STARTS_IN_MID_SENTENCE.match(following))
        for line, following in pairwise(lines)
    ]
    # Headings may be all of one length, and chat may be all in small letters. Neither has stops.
    has_stops = any(map(_ENDS_IN_STOP.search, lines))
    if not has_stops and (_STARTS_IN_MID_SENTENCE.match(lines[0]) or not any(unfinished)):
        return [True] * len(full)
    cut_short = sum(is_full and not stop for is_full, stop in zip(full, stopped, strict=False))
    without_stop = stopped[:-1].count(False)
    wrapped = cut_short >= max(min(len(full) / 3, _ENOUGH_LINES), without_stop / 2)
    # Among many whole sentences, a short line without a stop is one too, whatever follows it.
    one_a_line = not wrapped and len(full) - without_stop > max(without_stop, _ENOUGH_LINES)

    def runs_on(line: int) -> bool:
        if _LIST_ITEM.match(lines[line + 1]):
            return False
        if wrapped and full[line]:
            return True
        return unfinished[line] and not stopped[line] and (full[line] or not one_a_line)

    return [not runs_on(line) for line in range(len(full))]
