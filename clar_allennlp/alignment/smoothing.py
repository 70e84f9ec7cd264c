"""Conditional distributions from sparse counts. Contexts and outcomes are numbers."""

import numpy
from scipy.sparse import csr_matrix

_DISCOUNT = 0.75
_CONFIDENCE = 1.96


def good_turing_counts(counts: numpy.ndarray) -> numpy.ndarray:
    """
    Adjusts each count by Simple Good-Turing (Gale and Sampson, 1995), without renormalising.

    Counts stay as they are where too few of them fall off as the method assumes, as in a tiny
    corpus. NLTK's class only warns there.
    """
    # As in the paper, n[i] outcomes were seen r[i] times each.
    r, places, n = numpy.unique(counts.astype(float), return_inverse=True, return_counts=True)
    if len(r) < 2:
        return r[places]
    edges = numpy.concatenate([[0], r, [2 * r[-1] - r[-2]]])
    slope, _ = numpy.polyfit(numpy.log(r), numpy.log(2 * n / (edges[2:] - edges[:-2])), 1)
    if slope >= -1:
        return r[places]
    fitted = r * (1 + 1 / r) ** (slope + 1)
    ratio = numpy.append(n[1:] * (numpy.diff(r) == 1), 0) / n
    turing = (r + 1) * ratio
    deviation = (r + 1) * numpy.sqrt(ratio / n * (1 + ratio))
    # Turing's estimate serves up to the first count at which it is close to the fitted one.
    differs = (ratio > 0) & (abs(turing - fitted) > _CONFIDENCE * deviation)
    return numpy.where(numpy.logical_and.accumulate(differs), turing, fitted)[places]


class _Table:
    """
    Counts with a row for each seen context, and a last, empty row for all the others.

    `contexts`, `outcomes` and `counts` have an item for each count. Outcomes are less than `width`.
    """

    def __init__(
        self, contexts: numpy.ndarray, outcomes: numpy.ndarray, counts: numpy.ndarray, width: int
    ) -> None:
        seen, rows = numpy.unique(contexts, return_inverse=True)
        self._contexts = numpy.append(seen, numpy.iinfo(numpy.int64).max)
        self._cells = csr_matrix((counts, (rows, outcomes)), (len(seen) + 1, width), dtype=float)
        self._cell_rows = numpy.repeat(numpy.arange(len(seen) + 1), numpy.diff(self._cells.indptr))
        self._totals = self._row_sums(self._cells.data)

    def _row_sums(self, values: numpy.ndarray) -> numpy.ndarray:
        return numpy.bincount(self._cell_rows, values, len(self._contexts))

    def _rows(self, contexts: numpy.ndarray) -> numpy.ndarray:
        rows = numpy.searchsorted(self._contexts, contexts)
        return numpy.where(self._contexts[rows] == contexts, rows, len(self._contexts) - 1)

    def totals(self, contexts: numpy.ndarray) -> numpy.ndarray:
        """Tells how often each of the contexts was seen."""
        return self._totals[self._rows(contexts)]


class GoodTuring(_Table):
    """
    Distributions over many outcomes, most of which a context has never been seen with.

    A context with N counts, of which N1 are outcomes seen once, sets N1 / N of its probability
    aside for all outcomes to share equally. The seen ones divide the rest by adjusted counts, which
    are fitted to the whole table.
    """

    def __init__(
        self, contexts: numpy.ndarray, outcomes: numpy.ndarray, counts: numpy.ndarray, width: int
    ) -> None:
        super().__init__(contexts, outcomes, counts, width)
        # With no outcome seen just once, a new one would be impossible.
        once = numpy.maximum(self._row_sums(self._cells.data == 1), 0.5)
        spare = once / numpy.maximum(self._totals, once)
        adjusted = good_turing_counts(self._cells.data)
        scales = (1 - spare)[self._cell_rows] / self._row_sums(adjusted)[self._cell_rows]
        self._cells.data = adjusted * scales
        self._floors = spare / width
        self._squares = self._row_sums(self._cells.data**2) + self._floors * (2 - spare)

    def probabilities(self, contexts: numpy.ndarray, outcomes: numpy.ndarray) -> numpy.ndarray:
        """Gives p(outcome | context) for each two items of the equally long arrays."""
        rows = self._rows(contexts)
        return numpy.asarray(self._cells[rows, outcomes]).ravel() + self._floors[rows]

    def sums_of_squares(self, contexts: numpy.ndarray) -> numpy.ndarray:
        """Gives Σ p(outcome | context)² over all outcomes, for each of the contexts."""
        return self._squares[self._rows(contexts)]


class AbsoluteDiscounting(_Table):
    """Distributions that take a fixed amount off each count, and share it out by a broader one."""

    def __init__(
        self, contexts: numpy.ndarray, outcomes: numpy.ndarray, counts: numpy.ndarray, width: int
    ) -> None:
        super().__init__(contexts, outcomes, counts, width)
        self._cells.data = (self._cells.data - _DISCOUNT) / self._totals[self._cell_rows]
        self._spare = 1 - self._row_sums(self._cells.data)

    def distributions(self, contexts: numpy.ndarray, backoff: numpy.ndarray) -> numpy.ndarray:
        """Gives a row of probabilities for each context. `backoff` has the broader rows."""
        rows = self._rows(contexts)
        result = self._cells[rows].toarray()
        result += self._spare[rows, None] * backoff
        return result
