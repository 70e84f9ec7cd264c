"""The grid search for α and β, the weights of the predicates' and of the roles' probabilities."""

import numpy

from clar_allennlp.alignment.frame_pairs import Alignment
from clar_allennlp.alignment.model import AlignmentModel, weighted
from clar_allennlp.alignment.search import inverse_f

GRID = numpy.linspace(0, 0.5, 11).round(2)


def grid_scores(alignment: Alignment, model: AlignmentModel) -> numpy.ndarray:
    """
    Scores an alignment again by `model` at each point of the grid, with its choices held fixed.

    # Returns

    The sum of the predicate pairs' scores, with a row for each α and a column for each β.
    """
    overlaps, (pairs, _, edges) = alignment.overlaps, alignment.choice
    weights, edge_pairs = model.weights(overlaps), alignment.edge_pairs()
    inverses = numpy.zeros((len(GRID), len(GRID), len(pairs)))
    for own, side in enumerate(overlaps.sides):
        # An argument may have several edges, and counts once.
        arguments, first = numpy.unique(overlaps.edges[own, edges], return_index=True)
        reach = numpy.bincount(edge_pairs[first], side.reaches[arguments], len(pairs))
        recall = numpy.bincount(edge_pairs[first], side.shares[arguments], len(pairs))
        edge_hits = weighted(GRID[:, None], weights.edges[own, edges]) * overlaps.hits[own, edges]
        hits = numpy.array([numpy.bincount(edge_pairs, row, len(pairs)) for row in edge_hits])
        factors = weighted(GRID[:, None, None], weights.candidates[own, pairs])
        inverses += inverse_f(hits, reach, recall, factors)
    return (2 / inverses * overlaps.factors[pairs]).sum(-1)


def best_point(scores: numpy.ndarray) -> tuple[float, float]:
    """Gives the α and β of the highest score; in a tie, those that trust probabilities least."""
    alpha, beta = numpy.unravel_index(scores.round(6).argmax(), scores.shape)
    return float(GRID[alpha]), float(GRID[beta])
