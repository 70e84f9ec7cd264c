"""Pharaoh files: a line for each sentence pair, with links `i-j` and possible links `ipj`."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from more_itertools import chunked, flatten

from clar_allennlp.alignment.pair import Link
from clar_allennlp.alignment.spool import Spool
from clar_allennlp.files import CorpusError, StrPath

_LINK = re.compile(r"([0-9]{1,9})([-pP?])([0-9]{1,9})")
_ZERO = re.compile(r"(?<![0-9])0+(?![0-9])")
_SEPARATORS = str.maketrans(',;"', "   ")
# So many different lines, of so many links, without a 0 don't come from counting from 0.
_TELLING_LINES, _TELLING_LINKS = 30, 5


class Links(NamedTuple):
    sure: list[Link]
    possible: list[Link]


class LinkLine(NamedTuple):
    """It is parsed late, by whichever process has its sentences."""

    path: StrPath
    number: int
    text: str
    base: int
    option: str  # the one that sets `base`, for errors

    def parse(self, source_size: int, target_size: int) -> Links:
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
        columns = list(zip(*_LINK.findall(self.text), strict=True))
        sides = [[*map(int, columns[side])] for side in (0, 2)]

        def fits(base: int, order: int) -> bool:
            both = zip(sides[::order], sizes, strict=True)
            return all(min(side) >= base and max(side) < size + base for side, size in both)

        if fits(1 - self.base, 1):
            advice = f"if the file counts words from {1 - self.base} "
            advice += f"({1 - self.base}-based), pass {self.option} {1 - self.base}"
        elif fits(0, -1) or fits(1, -1):
            advice = "it would fit with source and target swapped"
        else:
            advice = "was the file made from these sentences, split into the same words?"
        return (
            f"the link {item} is out of range for sentences of {sizes[0]} and {sizes[1]} words; "
            + advice
        )


class LinkFile:
    """
    The `lines` of a file for `size` sentence pairs. `base` is the first word's position.

    A blank line is a pair without links, unless the other lines are enough for all the pairs.
    """

    def __init__(
        self,
        path: StrPath,
        lines: Iterable[tuple[int, str]],
        size: int,
        base: int | None = None,
        option: str = "--links-base",
    ) -> None:
        self._path, self._size, self._base, self._option = path, size, base or 0, option
        self._filled = self._rows = self._last_filled = 0
        self._has_zero = False
        self._telling: set[str] = set()
        self._lines = Spool(chunked(self._survey(lines), 1_000))
        if self._filled != size and not self._last_filled <= size <= self._rows:
            found = min(max(size, self._last_filled), self._rows)
            cause = f"it has {found:,} line(s) of links for {size:,} sentence pair(s)"
            raise CorpusError(path, None, f"{cause}; a pair without links needs a blank line")
        if self._filled != size < self._rows and not next(flatten(self._lines))[1]:
            cause = "it starts and ends with blank lines, and it is unclear which of them are pairs"
            raise CorpusError(path, None, cause)
        if base is None and not self._has_zero and len(self._telling) >= _TELLING_LINES:
            cause = (
                "no link has the position 0, so the file seems to count words from 1 (1-based); "
                f"pass {option} 1, or {option} 0 if it doesn't"
            )
            raise CorpusError(path, None, cause)

    def _survey(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        for number, line in lines:
            text = line.translate(_SEPARATORS).strip()
            if text.startswith("#") or (not self._filled and _is_title(text)):
                continue
            self._rows += 1
            if text:
                self._filled += 1
                self._last_filled = self._rows
                self._has_zero = self._has_zero or bool(_ZERO.search(text))
                if len(self._telling) < _TELLING_LINES and len(text.split()) >= _TELLING_LINKS:
                    self._telling.add(text)
            yield number, text

    def __iter__(self) -> Iterator[LinkLine]:
        lines = (line for line in flatten(self._lines) if line[1] or self._filled != self._size)
        for number, text in islice(lines, self._size):
            yield LinkLine(self._path, number, text, self._base, self._option)


def _is_title(text: str) -> bool:
    words = text.split()
    return any(word[0].isalpha() for word in words) and not _LINK.fullmatch(words[0])


def format_links(links: Iterable[Link]) -> str:
    return " ".join(f"{i}-{j}" for i, j in links) + "\n"
