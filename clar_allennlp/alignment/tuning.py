"""The grid search for α and β."""

import numpy

from clar_allennlp.alignment.assignment import Alignment
from clar_allennlp.alignment.model import AlignmentModel, weighted

GRID = numpy.linspace(0, 0.5, 11).round(2)


def grid_scores(alignment: Alignment, model: AlignmentModel) -> numpy.ndarray:
    """The sum of these pairs' scores at each (α, β), with their argument sets held as they are."""
    overlaps, edges, count = alignment.overlaps, alignment.edges, len(alignment.pairs)
    weights, pairs = model.weights(overlaps), alignment.edge_pairs()
    inverses = numpy.zeros((len(GRID), len(GRID), count))
    for own, side in enumerate(overlaps.sides):
        arguments, first = numpy.unique(overlaps.edges[own, edges], return_index=True)
        reach = numpy.bincount(pairs[first], side.reaches[arguments], count)
        recall = numpy.bincount(pairs[first], side.shares[arguments], count)
        hits = weighted(GRID[:, None], weights.edges[own, edges]) * overlaps.hits[own, edges]
        precision = numpy.array([numpy.bincount(pairs, row, count) for row in hits]) / reach
        factors = weighted(GRID[:, None, None], weights.candidates[own, alignment.pairs])
        inverses += (1 / precision + 1 / recall) / (2 * factors)
    return (2 / inverses * overlaps.factors[alignment.pairs]).sum(-1)


def best_point(scores: numpy.ndarray) -> tuple[float, float]:
    """Of equal points, the one that trusts the probabilities least."""
    alpha, beta = numpy.unravel_index(scores.round(6).argmax(), scores.shape)
    return float(GRID[alpha]), float(GRID[beta])
