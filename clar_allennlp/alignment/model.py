"""The probabilities that two predicates, or two of their arguments, align."""

from collections.abc import Iterable
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

import numpy

from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.overlaps import Names, Overlaps
from clar_allennlp.alignment.settings import DEFAULT_ALPHA, DEFAULT_BETA
from clar_allennlp.alignment.smoothing import AbsoluteDiscounting, GoodTuring

_EDGES_AT_ONCE = 4_000  # each takes a whole distribution


class _Numbering:
    """Numbers a set of names from 0. One more number, the last, stands for all unseen names."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(set(names))
        self._ids = {name: index for index, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self._ids) + 1

    def __call__(self, names: Iterable[str]) -> numpy.ndarray:
        return numpy.fromiter(map(self._ids.get, names, repeat(len(self._ids))), numpy.int64)

    def column(self, names: Names) -> numpy.ndarray:
        return self(names.distinct)[names.ids]


class _Columns(NamedTuple):
    """One side of the counts' keys as numbers: a row for each key of predicates, or of edges."""

    lemmas: _Numbering
    roles: _Numbering
    pair_lemmas: numpy.ndarray
    edge_lemmas: numpy.ndarray
    edge_roles: numpy.ndarray

    @classmethod
    def of(cls, counts: Counts, side: int) -> "_Columns":
        of_pairs = [*map(itemgetter(side), counts.predicates)]
        of_edges, roles = ([*map(itemgetter(i), counts.arguments)] for i in (side, side + 2))
        lemma_ids, role_ids = _Numbering(of_pairs), _Numbering(roles)
        return cls(lemma_ids, role_ids, lemma_ids(of_pairs), lemma_ids(of_edges), role_ids(roles))


class Direction:
    """
    The distributions of what one side's predicate or role is aligned to on the other side.

    Predicates are smoothed by Simple Good-Turing. Roles are smoothed by absolute discounting, from
    p(other role | role, both predicates) through one predicate and none to a uniform distribution.
    """

    def __init__(self, counts: Counts, own: _Columns, other: _Columns) -> None:
        self.lemmas, self.roles = own.lemmas, own.roles
        self.other_lemmas, self.other_roles = other.lemmas, other.roles
        pairs, edges = (
            numpy.fromiter(t.values(), float) for t in (counts.predicates, counts.arguments)
        )
        self._predicates = GoodTuring(own.pair_lemmas, other.pair_lemmas, pairs, len(other.lemmas))

        width = len(other.roles)
        alone = AbsoluteDiscounting(own.edge_roles, other.edge_roles, edges, width)
        self._given_role = alone.distributions(numpy.arange(len(own.roles)), numpy.array(1 / width))
        *either, both = self._contexts(own.edge_roles, own.edge_lemmas, other.edge_lemmas)
        outcomes, twice = numpy.tile(other.edge_roles, 2), numpy.tile(edges, 2)
        self._given_one = AbsoluteDiscounting(numpy.concatenate(either), outcomes, twice, width)
        self._given_both = AbsoluteDiscounting(both, other.edge_roles, edges, width)

    def _contexts(
        self, roles: numpy.ndarray, lemmas: numpy.ndarray, other_lemmas: numpy.ndarray
    ) -> list[numpy.ndarray]:
        """
        Gives one number to each role with its own predicate, with the other side's, and with both.

        The second kind is negative, so that the first two kinds can share a table.
        """
        with_own, others = roles * len(self.lemmas) + lemmas, len(self.other_lemmas)
        return [with_own, ~(roles * others + other_lemmas), with_own * others + other_lemmas]

    def _role_distributions(self, roles: numpy.ndarray, *lemmas: numpy.ndarray) -> numpy.ndarray:
        """
        Gives a row of the other side's role probabilities for each role with its two predicates.

        It backs off to the one predicate that the role was seen with more often, and then to none.
        """
        own, other, both = self._contexts(roles, *lemmas)
        one = numpy.where(self._given_one.totals(own) >= self._given_one.totals(other), own, other)
        backoff = self._given_one.distributions(one, self._given_role[roles])
        return self._given_both.distributions(both, backoff)

    def predicate_probabilities(self, lemma: str) -> dict[str | None, float]:
        """Gives the probability that `lemma` aligns to each other lemma. None is an unseen one."""
        outcomes = numpy.arange(len(self.other_lemmas))
        values = self._predicates.probabilities(self.lemmas([lemma] * len(outcomes)), outcomes)
        return dict(zip([*self.other_lemmas.names, None], values.tolist(), strict=True))

    def role_probabilities(
        self, role: str, lemma: str, other_lemma: str
    ) -> dict[str | None, float]:
        """
        Gives the probability that `role` of the predicate `lemma` aligns to each role of the other
        side's predicate `other_lemma`. The key None stands for all unseen roles.
        """
        ids = self.roles([role]), self.lemmas([lemma]), self.other_lemmas([other_lemma])
        values = self._role_distributions(*ids)[0].tolist()
        return dict(zip([*self.other_roles.names, None], values, strict=True))

    def weights(self, overlaps: Overlaps, own: int) -> tuple[numpy.ndarray, numpy.ndarray]:
        """
        Turns probabilities into weights, w = p / Σ p², whose expected value is 1.

        `own` is this direction's side of `overlaps`: 0 for the source and 1 for the target. The
        results have the shapes (candidates,) and (edges,).
        """
        near, far = overlaps.sides[own], overlaps.sides[1 - own]
        lemmas = self.lemmas.column(near.lemmas)[overlaps.candidates[own]]
        other_lemmas = self.other_lemmas.column(far.lemmas)[overlaps.candidates[1 - own]]
        roles = self.roles.column(near.roles)[overlaps.edges[own]]
        other_roles = self.other_roles.column(far.roles)[overlaps.edges[1 - own]]
        of_edges = numpy.empty(len(roles))
        for start in range(0, len(roles), _EDGES_AT_ONCE):
            part = slice(start, start + _EDGES_AT_ONCE)
            owners = overlaps.owners[part]
            p = self._role_distributions(roles[part], lemmas[owners], other_lemmas[owners])
            of_edges[part] = p[numpy.arange(len(p)), other_roles[part]] / (p * p).sum(1)
        p = self._predicates.probabilities(lemmas, other_lemmas)
        return p / self._predicates.sums_of_squares(lemmas), of_edges


class Weights(NamedTuple):
    """A chunk's weights, with a row for the forward direction and one for the backward one."""

    candidates: numpy.ndarray  # (2, candidates) from the predicates' probabilities
    edges: numpy.ndarray  # (2, edges) from the roles'


class AlignmentModel:
    """
    The probabilities that predicates and roles align, in both directions.

    `forward` gives the target's lemmas and roles for one of the source, and `backward` the reverse.

    # Parameters

    counts : `Counts`
        How often each two lemmas, and each two roles of theirs, were aligned.
    alpha : `float`, optional
        The share of a candidate's score that is weighted by its predicates' probability.
    beta : `float`, optional
        The share of an edge's hits that is weighted by its roles' probability.
    """

    def __init__(
        self, counts: Counts, alpha: float = DEFAULT_ALPHA, beta: float = DEFAULT_BETA
    ) -> None:
        self.counts, self.alpha, self.beta = counts, alpha, beta
        source, target = _Columns.of(counts, 0), _Columns.of(counts, 1)
        self.forward = Direction(counts, source, target)
        self.backward = Direction(counts, target, source)

    def weights(self, overlaps: Overlaps) -> Weights:
        """Weighs a chunk's candidates and edges in both directions; see `Direction.weights`."""
        if not len(overlaps.owners):
            return Weights(numpy.ones((2, 0)), numpy.ones((2, 0)))
        both = self.forward.weights(overlaps, 0), self.backward.weights(overlaps, 1)
        return Weights(*map(numpy.array, zip(*both, strict=True)))


def weighted(share: float | numpy.ndarray, weights: numpy.ndarray) -> numpy.ndarray:
    """Gives the factor on a score of which only `share`, α or β, depends on the `weights`."""
    return 1 - share + share * weights
