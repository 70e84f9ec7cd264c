"""
Chooses, for two predicates, the sets of arguments that align best (Wu and Palmer, 2015).

`overlaps.py` defines an argument's share, reach and hits. Take a set A of one side's arguments and
a set B of the other side's, in which each argument has an edge into the other set. Then:

    precision(A, B) = Σ hits(a, b) / Σ reach(a), over a in A and b in B
    recall(A)       = Σ share(a), over a in A
    F(A, B)         = factor × the harmonic mean of that precision and that recall
    score           = the harmonic mean of F(A, B) and F(B, A), for the best A and B

The factor comes from the probability model and from `unlinked_factor`, and is otherwise 1.

For the example in `overlaps.py`, with all the source's arguments as A:

    B                   precision(A, B)   recall(A)   precision(B, A)   recall(B)   score
    all four            7/7               6/6         8/8               8/8         1.0
    without heute       6/7               6/6         7/7               7/8         0.9282

So the wrong link draws `heute` in, as a second partner of `the book`. Without that link `heute` has
no edge, and can't be in B. Only recall(B) is then under 1, at 7/8, and the score is 0.9655.

Candidates with equally many arguments are searched together, as one batch of dense arrays.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy

from clar_allennlp.alignment.overlaps import Overlaps

_EXHAUSTIVE_ARGUMENTS = 6  # on one side; with more, a step adds or drops only one of them
_MAX_STEPS = 64
_CELLS_AT_ONCE = 100_000  # candidates, times source sets, times target sets


def inverse_f(
    hits: numpy.ndarray, reach: numpy.ndarray, recall: numpy.ndarray, factor: numpy.ndarray
) -> numpy.ndarray:
    """
    Computes 1 / F for one side from the sums over its set. The arrays broadcast together.

    Inverses make harmonic means cheap: the score is 2 over the sum of both sides' results. A set
    without hits gets infinity, and so a score of 0.
    """
    with numpy.errstate(divide="ignore", over="ignore"):
        return ((reach + 1e-30) / hits + 1 / recall) / (2 * factor)  # never 0 / 0


def best_argument_sets(
    overlaps: Overlaps, hits: numpy.ndarray, factors: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """
    Finds the best two sets of arguments for every candidate of a chunk.

    # Parameters

    overlaps : `Overlaps`
        The chunk's candidates and edges.
    hits : `numpy.ndarray`
        Shape (2, edges). They stand in for `overlaps.hits`, so that a model can weight them.
    factors : `numpy.ndarray`
        Shape (2, candidates). They multiply each side's F.

    # Returns

    The scores, of shape (candidates,), and flags of shape (edges,) for the edges that join the
    two best sets of their candidate.
    """
    scores = numpy.zeros(overlaps.candidates.shape[1])
    chosen = numpy.zeros(len(overlaps.owners), dtype=bool)
    slots, widths = _slots(overlaps)

    def one_side(own: int, batch: _Batch) -> _Frames:
        side, arguments = overlaps.sides[own], overlaps.edges[own, batch.edges]
        shape = len(batch.candidates), batch.widths[own], batch.widths[1 - own]
        cells = batch.rows, slots[own, batch.edges], slots[1 - own, batch.edges]
        own_hits, joined = numpy.zeros((2, *shape))
        own_hits[cells], joined[cells] = hits[own, batch.edges], 1
        reaches, shares = numpy.zeros((2, *shape[:2], 1))
        reaches[cells[:2]] = side.reaches[arguments, None]
        shares[cells[:2]] = side.shares[arguments, None]
        own_factors = factors[own, batch.candidates, None, None]
        return _Frames(own_hits, joined, reaches, shares, own_factors)

    for batch in _batches(overlaps.owners, widths):
        scores[batch.candidates], sources, targets = _climb(one_side(0, batch), one_side(1, batch))
        i, j = slots[:, batch.edges]
        chosen[batch.edges] = sources[batch.rows, i] * targets[batch.rows, j] > 0
    return scores, chosen


class _Batch(NamedTuple):
    """Candidates that have equally many linked arguments."""

    widths: list[int]  # how many they have in the source, and in the target
    candidates: numpy.ndarray
    edges: numpy.ndarray  # all those of the candidates
    rows: numpy.ndarray  # for each of these edges, its candidate's place in the batch


class _Frames(NamedTuple):
    """One side of a batch, as dense arrays."""

    hits: numpy.ndarray  # (candidates, own arguments, the other side's arguments)
    joined: numpy.ndarray  # the same shape, with 1 for an edge
    reaches: numpy.ndarray  # (candidates, own arguments, 1)
    shares: numpy.ndarray  # (candidates, own arguments, 1)
    factors: numpy.ndarray  # (candidates, 1, 1)

    def inverse_f(self, own: numpy.ndarray, other: numpy.ndarray) -> numpy.ndarray:
        """
        Computes 1 / F for each of the `own` sets with each of the `other` side's sets.

        Both are flags of shape (candidates, sets, that side's arguments). The result has the shape
        (candidates, own sets, other sets).
        """
        other = other.swapaxes(1, 2)
        partnered = self.joined @ other > 0  # an argument without a partner is not aligned
        reach, recall = own @ (self.reaches * partnered), own @ (self.shares * partnered)
        return inverse_f(own @ (self.hits @ other), reach, recall, self.factors)


def _slots(overlaps: Overlaps) -> tuple[numpy.ndarray, numpy.ndarray]:
    """
    Numbers the linked arguments of each candidate from 0, on either side.

    Returns those numbers for the ends of each edge, as (2, edges), and how many arguments each
    candidate has, as (2, candidates).
    """
    slots, widths = [], []
    for side, arguments in zip(overlaps.sides, overlaps.edges, strict=True):
        base = max(len(side.heads), 1)
        distinct, ranks = numpy.unique(overlaps.owners * base + arguments, return_inverse=True)
        counts = numpy.bincount(distinct // base)
        slots.append(ranks - (counts.cumsum() - counts)[overlaps.owners])
        widths.append(counts)
    return numpy.array(slots), numpy.array(widths)


def _batches(owners: numpy.ndarray, widths: numpy.ndarray) -> Iterator[_Batch]:
    """Groups the candidates by their two `widths`, in batches that bound the memory."""
    shapes = widths[0] * (widths[1].max(initial=0) + 1) + widths[1]
    for shape in numpy.unique(shapes):
        candidates = numpy.flatnonzero(shapes == shape)
        edges = numpy.flatnonzero(shapes[owners] == shape)
        rows = numpy.searchsorted(candidates, owners[edges])
        own_widths = widths[:, candidates[0]].tolist()
        step = max(_CELLS_AT_ONCE // math.prod(len(_flips(width)) for width in own_widths), 1)
        for start in range(0, len(candidates), step):
            part = slice(*numpy.searchsorted(rows, [start, start + step]))
            yield _Batch(
                own_widths, candidates[start : start + step], edges[part], rows[part] - start
            )


def _climb(source: _Frames, target: _Frames) -> tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]:
    """
    Starts from all arguments, and moves to the best neighbouring sets until none is better.

    Returns the scores, and each side's best sets as flags of shape (candidates, arguments).
    """
    count, *widths = source.hits.shape
    rows = numpy.arange(count)
    sources, targets = (numpy.ones((count, width)) for width in widths)
    for _ in range(_MAX_STEPS if max(widths) > _EXHAUSTIVE_ARGUMENTS else 1):
        own, other = _neighbours(sources), _neighbours(targets)
        inverses = source.inverse_f(own, other) + target.inverse_f(other, own).swapaxes(1, 2)
        i, j = numpy.divmod(inverses.reshape(count, -1).argmin(1), other.shape[1])
        sources, targets = own[rows, i], other[rows, j]
        if not (i.any() or j.any()):
            break
    return 2 / inverses[rows, i, j], sources, targets


def _neighbours(sets: numpy.ndarray) -> numpy.ndarray:
    """Turns (candidates, arguments) into (candidates, sets, arguments), the given set first."""
    return abs(sets[:, None] - _flips(sets.shape[1]))


@cache
def _flips(width: int) -> numpy.ndarray:
    """
    Lists the changes that one step may make to a set of `width` arguments, a row for each.

    The first row changes nothing. With few arguments, every set is one step away.
    """
    if width > _EXHAUSTIVE_ARGUMENTS:
        return numpy.eye(width + 1, width, -1, dtype=bool)
    return (numpy.arange(2**width)[:, None] >> numpy.arange(width) & 1).astype(bool)
