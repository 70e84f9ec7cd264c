"""The probabilities that two predicates, or two of their arguments, align."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy

from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.overlaps import Names, Overlaps
from clar_allennlp.alignment.settings import DEFAULT_ALPHA, DEFAULT_BETA
from clar_allennlp.alignment.smoothing import AbsoluteDiscounting, GoodTuring

_EDGES_AT_ONCE = 4_000  # each takes a whole distribution


class _Numbering:
    """The last number stands for all unseen names."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(set(names))
        self._ids = {name: index for index, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self._ids) + 1

    def __call__(self, names: Iterable[str]) -> numpy.ndarray:
        unseen = len(self._ids)
        return numpy.array([self._ids.get(name, unseen) for name in names], dtype=numpy.int64)

    def column(self, names: Names) -> numpy.ndarray:
        return self(names.distinct)[names.ids]


class Direction:
    """What one side's predicate or role is aligned to on the other side."""

    def __init__(self, counts: Counts, own: int) -> None:
        other = 1 - own
        pairs, edges = counts.predicates, counts.arguments
        self.lemmas, self.other_lemmas = (_Numbering(key[i] for key in pairs) for i in (own, other))
        self.roles, self.other_roles = (_Numbering(k[2 + i] for k in edges) for i in (own, other))
        self._predicates = GoodTuring(
            self.lemmas(key[own] for key in pairs),
            self.other_lemmas(key[other] for key in pairs),
            numpy.array([*pairs.values()]),
            len(self.other_lemmas),
        )
        contexts = self._contexts(
            self.roles(key[2 + own] for key in edges),
            self.lemmas(key[own] for key in edges),
            self.other_lemmas(key[other] for key in edges),
        )
        outcomes = self.other_roles(key[2 + other] for key in edges)
        self._arguments = [
            AbsoluteDiscounting(
                own, outcomes, numpy.array([*edges.values()]), len(self.other_roles)
            )
            for own in contexts
        ]

    def _contexts(
        self, roles: numpy.ndarray, lemmas: numpy.ndarray, other_lemmas: numpy.ndarray
    ) -> list[numpy.ndarray]:
        """The role alone, with its own predicate, with the other predicate, and with both."""
        with_own, others = roles * len(self.lemmas) + lemmas, len(self.other_lemmas)
        return [roles, with_own, roles * others + other_lemmas, with_own * others + other_lemmas]

    def _role_distributions(self, *ids: numpy.ndarray) -> numpy.ndarray:
        """Backs off to the one predicate that the role was seen with more often, then to none."""
        alone, own, other, both = zip(self._arguments, self._contexts(*ids), strict=True)
        general = alone[0].distributions(alone[1], numpy.array(1 / len(self.other_roles)))
        by_own, by_other = (table.distributions(keys, general) for table, keys in (own, other))
        prefer_own = own[0].totals(own[1]) >= other[0].totals(other[1])
        return both[0].distributions(both[1], numpy.where(prefer_own[:, None], by_own, by_other))

    def predicate_probabilities(self, lemma: str) -> dict[str | None, float]:
        """Of the other side's lemmas. None stands for all unseen ones."""
        outcomes = numpy.arange(len(self.other_lemmas))
        values = self._predicates.probabilities(self.lemmas([lemma] * len(outcomes)), outcomes)
        return dict(zip([*self.other_lemmas.names, None], values.tolist(), strict=True))

    def role_probabilities(
        self, role: str, lemma: str, other_lemma: str
    ) -> dict[str | None, float]:
        """Of the other side's roles. None stands for all unseen ones."""
        ids = self.roles([role]), self.lemmas([lemma]), self.other_lemmas([other_lemma])
        values = self._role_distributions(*ids)[0].tolist()
        return dict(zip([*self.other_roles.names, None], values, strict=True))

    def weights(self, overlaps: Overlaps, own: int) -> tuple[numpy.ndarray, numpy.ndarray]:
        """w = p / Σ p² for each candidate, and for each edge. Its expected value is 1."""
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
    """With a row for each direction."""

    candidates: numpy.ndarray
    edges: numpy.ndarray


class AlignmentModel:
    """
    `alpha` of a score is weighted by the predicates' probability, and `beta` of each overlap by
    the roles'. `forward` gives the target's probabilities, and `backward` the source's.
    """

    def __init__(
        self, counts: Counts, alpha: float = DEFAULT_ALPHA, beta: float = DEFAULT_BETA
    ) -> None:
        self.counts, self.alpha, self.beta = counts, alpha, beta
        self.forward, self.backward = Direction(counts, 0), Direction(counts, 1)

    def weights(self, overlaps: Overlaps) -> Weights:
        if not len(overlaps.owners):
            return Weights(numpy.ones((2, 0)), numpy.ones((2, 0)))
        both = self.forward.weights(overlaps, 0), self.backward.weights(overlaps, 1)
        return Weights(*map(numpy.array, zip(*both, strict=True)))


def weighted(share: float | numpy.ndarray, weights: numpy.ndarray) -> numpy.ndarray:
    """The factor on a score, of which `share` depends on the probabilities."""
    return 1 - share + share * weights
