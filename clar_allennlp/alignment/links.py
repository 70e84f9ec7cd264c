"""Pharaoh files: a line for each sentence pair, with links `i-j` and possible links `ipj`."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from more_itertools import chunked, flatten

from clar_allennlp.alignment.pair import Link
from clar_allennlp.alignment.spool import Spool
from clar_allennlp.files import CorpusError, StrPath, UserError

_LINK = re.compile(r"([0-9]{1,9})([-pP?])([0-9]{1,9})")
_ZERO = re.compile(r"(?<![0-9])0+(?![0-9])")
_SEPARATORS = str.maketrans(',;"', "   ")
_MADE_ELSEWHERE = "was the file made from these sentences, in this order and with the same words?"


class Links(NamedTuple):
    """The word links of one sentence pair, with positions from 0."""

    sure: list[Link]
    possible: list[Link]


class LinkLine(NamedTuple):
    """One sentence pair's line of a file. It is parsed by the process that has the sentences."""

    path: StrPath
    number: int
    text: str
    base: int  # the position of a sentence's first word
    option: str  # the one that sets `base`, for errors
    file_has_zero: bool

    def parse(self, source_size: int, target_size: int) -> Links:
        """Reads the links, and refuses any that don't fit sentences of so many words."""
        links = Links([], [])
        for item in self.text.split():
            match = _LINK.fullmatch(item)
            if match is None:
                cause = f"expected links like 0-1, found {item[:40]!r}"
                raise CorpusError(self.path, self.number, cause)
            i, j = int(match[1]) - self.base, int(match[3]) - self.base
            if not (0 <= i < source_size and 0 <= j < target_size):
                raise CorpusError(self.path, self.number, self._why(item, source_size, target_size))
            links[match[2] != "-"].append((i, j))
        return links

    def _why(self, item: str, *sizes: int) -> str:
        """Words the error for a link that is out of range, with the likeliest cause."""
        columns = list(zip(*_LINK.findall(self.text), strict=True))
        sides = [[*map(int, columns[side])] for side in (0, 2)]

        def fits(base: int, order: int) -> bool:
            both = zip(sides[::order], sizes, strict=True)
            return all(min(side) >= base and max(side) < size + base for side, size in both)

        bases = [0] if self.file_has_zero else [0, 1]  # a 0 anywhere rules out counting from 1
        advice = []
        if any(fits(base, -1) for base in bases):
            advice.append("it would fit with source and target swapped")
        if (other := 1 - self.base) in bases and fits(other, 1):
            advice.append(
                f"if the file counts words from {other} ({other}-based), pass {self.option} {other}"
            )
        return (
            f"the link {item} is out of range for sentences of {sizes[0]} and {sizes[1]} words; "
            + ("; or ".join(advice) or _MADE_ELSEWHERE)
        )


class LinkFile:
    """
    Checks a whole file of links, and can then be iterated for each sentence pair's `LinkLine`.

    A blank line is a pair without links, unless the other lines are enough for all the pairs.

    # Parameters

    path : `StrPath`
        The file's name, for errors.
    lines : `Iterable[tuple[int, str]]`
        Its numbered lines, which are read once.
    size : `int`
        The number of sentence pairs that it must cover.
    base : `int`, optional
        The position of a sentence's first word. It is needed if no link has the position 0.
    option : `str`, optional (default = `"--links-base"`)
        How the user sets `base`, for errors.
    """

    def __init__(
        self,
        path: StrPath,
        lines: Iterable[tuple[int, str]],
        size: int,
        base: int | None = None,
        option: str = "--links-base",
    ) -> None:
        if base not in (None, 0, 1):
            raise UserError(f"{option} is 0 or 1")
        self._path, self._size, self._base, self._option = path, size, base or 0, option
        self._rows = self._filled = 0  # all lines but titles and comments; those with links
        self._last_filled = 0  # the number of the last row with links
        self._has_zero = False
        self._lines = Spool(chunked(self._survey(lines), 1_000))
        if self._filled != size and not self._last_filled <= size <= self._rows:
            found = min(max(size, self._last_filled), self._rows)
            cause = f"it has {found:,} line(s) of links for {size:,} sentence pair(s)"
            raise CorpusError(path, None, f"{cause}; a pair without links needs a blank line")
        if self._filled != size < self._rows and not next(flatten(self._lines))[1]:
            cause = "it starts and ends with blank lines, and it is unclear which of them are pairs"
            raise CorpusError(path, None, cause)
        if base is None and not self._has_zero and self._filled:
            cause = (
                "no link has the position 0, so the file seems to count words from 1 (1-based); "
                f"pass {option} 1, or {option} 0 if it doesn't"
            )
            raise CorpusError(path, None, cause)

    def _survey(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Yields the rows without their separators, and counts them on the way."""
        for number, line in lines:
            text = line.translate(_SEPARATORS).strip()
            if text.startswith("#") or (not self._filled and _is_title(text)):
                continue
            self._rows += 1
            if text:
                self._filled += 1
                self._last_filled = self._rows
                self._has_zero = self._has_zero or bool(_ZERO.search(text))
            yield number, text

    def __iter__(self) -> Iterator[LinkLine]:
        lines = (line for line in flatten(self._lines) if line[1] or self._filled != self._size)
        for number, text in islice(lines, self._size):
            yield LinkLine(self._path, number, text, self._base, self._option, self._has_zero)


def _is_title(text: str) -> bool:
    words = text.split()
    return any(word[0].isalpha() for word in words) and not _LINK.fullmatch(words[0])


def format_links(links: Iterable[Link]) -> str:
    """Formats one sentence pair's links as a line of a file."""
    return " ".join(f"{i}-{j}" for i, j in links) + "\n"
