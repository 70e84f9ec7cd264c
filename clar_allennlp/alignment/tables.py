"""The label table and the predicate lexicon, as rows for a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy

from clar_allennlp.alignment.counts import Counts
from clar_allennlp.corpus.spreadsheets import Cells, cell_text
from clar_allennlp.files import CorpusError, StrPath, read_lines

_CORNER = "source \\ target"
_HEADER = re.compile(rf"""\s*"?{re.escape(_CORNER)}"? *([,;\t]?)""", re.IGNORECASE)
_COUNT = re.compile(r"\d{1,15}|-?")  # the slides write `-` for none


class LabelTable(NamedTuple):
    """A table of how often each source role was aligned to each target role."""

    sources: list[str]
    targets: list[str]
    counts: numpy.ndarray  # (sources, targets)

    @classmethod
    def of(cls, counts: Counts) -> "LabelTable":
        """Makes the table of an alignment's counts, with the roles in alphabetical order."""
        roles = counts.roles()
        sources, targets = (sorted({pair[side] for pair in roles}) for side in (0, 1))
        cells = [[roles[source, target] for target in targets] for source in sources]
        return cls(sources, targets, numpy.array(cells, int).reshape(len(sources), len(targets)))

    def rows(self) -> Iterator[Cells]:
        """Yields the header, and then a row for each source role."""
        yield [_CORNER, *self.targets]
        for source, counts in zip(self.sources, self.counts.tolist(), strict=True):
            yield [source, *counts]

    @classmethod
    def read(cls, path: StrPath, encoding: str = "utf-8") -> "LabelTable":
        """Reads a file from `clar align --table`, also after a spreadsheet has saved it."""
        rows = _read_rows(path, encoding)
        first, (_, *targets) = next(rows)
        if "" in targets or len(set(targets)) < len(targets):
            raise CorpusError(path, first, "each column needs a label of its own")
        table: dict[str, list[int]] = {}
        for number, (source, *cells) in rows:
            if not source or source in table:
                raise CorpusError(path, number, "each row needs a label of its own")
            if len(cells) > len(targets) or not all(map(_COUNT.fullmatch, cells)):
                cause = f"expected a label and {len(targets)} whole numbers"
                raise CorpusError(path, number, cause)
            cells += [""] * (len(targets) - len(cells))
            table[source] = [int(cell.strip("-") or 0) for cell in cells]
        if not any(map(any, table.values())):
            raise CorpusError(path, None, "the table has no counts")
        return cls(list(table), targets, numpy.array([*table.values()]))


def _read_rows(path: StrPath, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the numbered rows from the header on, without the empty cells at their ends."""
    separator = None
    for number, line in read_lines(path, encoding):
        if separator is None and (header := _HEADER.match(line)):
            separator = header[1] or ","
        if separator is not None and not line.startswith("# "):
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise CorpusError(path, number, str(error)) from None
            cells = [cell_text(cell).strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells
    if separator is None:
        cause = f"no row starts with `{_CORNER}`, as a table from `clar align --table` does"
        raise CorpusError(path, None, cause)


def lexicon_rows(counts: Counts) -> Iterator[Cells]:
    """
    Yields a header, and then a row for each two aligned lemmas, the most frequent first.

    A row has their count, and its share of all the pairs of either lemma.
    """
    sources, targets = Counter[str](), Counter[str]()
    for (source, target), count in counts.predicates.items():
        sources[source] += count
        targets[target] += count
    yield ["source", "target", "count", "share of source", "share of target"]
    for (source, target), count in sorted(counts.predicates.items(), key=lambda i: (-i[1], i[0])):
        shares = count / sources[source], count / targets[target]
        yield [source, target, count, *(round(share, 4) for share in shares)]
