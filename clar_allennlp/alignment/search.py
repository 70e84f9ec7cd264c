"""
Chooses, for two predicates, the sets of arguments that align best.

On each side, precision is the share of the set's linked words that fall in the other set, and
recall is the set's share of its frame's words. Harmonic means join them, and then the two sides.
"""

from functools import cache
from typing import NamedTuple

import numpy

from clar_allennlp.alignment.overlaps import Overlaps

_EXHAUSTIVE_ARGUMENTS = 6  # on one side; with more, a step adds or drops only one of them
_MAX_STEPS = 64
_CELLS_AT_ONCE = 100_000


class _Frames(NamedTuple):
    """One side of candidates that have equally many arguments."""

    hits: numpy.ndarray  # (candidates, own arguments, the other side's)
    joined: numpy.ndarray  # the same shape: 1 for an edge
    reaches: numpy.ndarray  # (candidates, own arguments, 1)
    shares: numpy.ndarray
    factors: numpy.ndarray  # (candidates, 1, 1)

    def inverse_f(self, own: numpy.ndarray, other: numpy.ndarray) -> numpy.ndarray:
        """1 / F, as (candidates, own sets, other sets). A set is a row of flags."""
        other = other.swapaxes(1, 2)
        partnered = self.joined @ other > 0  # an argument without a partner is not aligned
        hits = own @ (self.hits @ other)
        reach, recall = own @ (self.reaches * partnered), own @ (self.shares * partnered)
        with numpy.errstate(divide="ignore", over="ignore"):
            return ((reach + 1e-30) / hits + 1 / recall) / (2 * self.factors)


def best_argument_sets(
    overlaps: Overlaps, hits: numpy.ndarray, factors: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """
    Each candidate's score, and whether each edge joins its two best sets.

    `hits` stands for those of `overlaps`, and `factors` (2, candidates) multiply each side's F.
    """
    scores = numpy.zeros(overlaps.candidates.shape[1])
    chosen = numpy.zeros(len(overlaps.owners), dtype=bool)
    slots, widths = _slots(overlaps)
    shapes = widths[0] * (widths[1].max(initial=0) + 1) + widths[1]
    for shape in numpy.unique(shapes):
        same = numpy.flatnonzero(shapes == shape)
        size = widths[:, same[0]].tolist()
        step = max(_CELLS_AT_ONCE // (_set_count(size[0]) * _set_count(size[1])), 1)
        own_edges = numpy.flatnonzero(shapes[overlaps.owners] == shape)
        ranks = numpy.searchsorted(same, overlaps.owners[own_edges])
        for start in range(0, len(same), step):
            group = same[start : start + step]
            first, last = numpy.searchsorted(ranks, [start, start + step])
            edges, rows = own_edges[first:last], ranks[first:last] - start
            sides = []
            for own, other in (0, 1), (1, 0):
                side, arguments = overlaps.sides[own], overlaps.edges[own, edges]
                cells = numpy.zeros((2, len(group), size[own], size[other]))
                cells[0, rows, slots[own, edges], slots[other, edges]] = hits[own, edges]
                cells[1, rows, slots[own, edges], slots[other, edges]] = 1
                sizes = numpy.zeros((2, len(group), size[own], 1))
                sizes[:, rows, slots[own, edges], 0] = (
                    side.reaches[arguments],
                    side.shares[arguments],
                )
                sides.append(_Frames(*cells, *sizes, factors[own, group, None, None]))  # type: ignore[call-arg]
            scores[group], sources, targets = _climb(*sides)
            chosen[edges] = sources[rows, slots[0, edges]] * targets[rows, slots[1, edges]] > 0
    return scores, chosen


def _slots(overlaps: Overlaps) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Numbers each candidate's arguments from 0: (2, edges), and their count (2, candidates)."""
    slots, widths = [], []
    for side, arguments in zip(overlaps.sides, overlaps.edges, strict=True):
        base = max(len(side.heads), 1)
        distinct, ranks = numpy.unique(overlaps.owners * base + arguments, return_inverse=True)
        counts = numpy.bincount(distinct // base)
        slots.append(ranks - (counts.cumsum() - counts)[overlaps.owners])
        widths.append(counts)
    return numpy.array(slots), numpy.array(widths)


def _climb(source: _Frames, target: _Frames) -> tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]:
    """From all arguments, moves to the best neighbouring sets until none is better."""
    count, *size = source.hits.shape
    rows = numpy.arange(count)
    sources, targets = (numpy.ones((count, width)) for width in size)
    for _ in range(_MAX_STEPS if max(size) > _EXHAUSTIVE_ARGUMENTS else 1):
        own, other = _neighbours(sources), _neighbours(targets)
        inverses = source.inverse_f(own, other) + target.inverse_f(other, own).swapaxes(1, 2)
        i, j = numpy.divmod(inverses.reshape(count, -1).argmin(1), other.shape[1])
        sources, targets = own[rows, i], other[rows, j]
        if not (i.any() or j.any()):
            break
    return 2 / inverses[rows, i, j], sources, targets


def _neighbours(sets: numpy.ndarray) -> numpy.ndarray:
    """(candidates, arguments) -> (candidates, sets, arguments). The given set comes first."""
    return abs(sets[:, None] - _flips(sets.shape[1]))


def _set_count(width: int) -> int:
    return len(_flips(width))


@cache
def _flips(width: int) -> numpy.ndarray:
    if width > _EXHAUSTIVE_ARGUMENTS:
        return numpy.eye(width + 1, width, -1, dtype=bool)
    return (numpy.arange(2**width)[:, None] >> numpy.arange(width) & 1).astype(bool)
