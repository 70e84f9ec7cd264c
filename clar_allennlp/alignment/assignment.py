"""Pairs predicates one to one, and holds the outcome for a run of sentence pairs."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy
from scipy.optimize import linear_sum_assignment

from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.overlaps import Overlaps

Record = dict[str, Any]  # a line of `clar align`'s output


def assign(scores: numpy.ndarray, threshold: float) -> list[tuple[int, int]]:
    """Kuhn-Munkres on (source predicates, target predicates), less the pairs under `threshold`."""
    rows, columns = linear_sum_assignment(scores, maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), scores[rows, columns].tolist(), strict=True)
    return [(row, column) for row, column, score in pairs if score >= threshold and score > 0]


@dataclass
class Alignment:
    overlaps: Overlaps
    pairs: numpy.ndarray  # the candidates that were taken, in order
    scores: numpy.ndarray  # theirs
    edges: numpy.ndarray  # those that join their aligned arguments

    @classmethod
    def of(
        cls, overlaps: Overlaps, scores: numpy.ndarray, edges: numpy.ndarray, threshold: float
    ) -> "Alignment":
        """`scores` and `edges` are those of `best_argument_sets`."""
        firsts = [side.first_predicates for side in overlaps.sides]
        heights, widths = map(numpy.diff, firsts)
        starts = numpy.append(0, (heights * widths).cumsum())
        # All the sentences' tables lie end to end.
        sentences = numpy.searchsorted(firsts[0], overlaps.candidates[0], "right") - 1
        rows, columns = overlaps.candidates - [first[sentences] for first in firsts]
        places = starts[sentences] + rows * widths[sentences] + columns
        tables = numpy.zeros(starts[-1])
        tables[places] = scores
        cells = [
            start + row * width + column
            for (start, end), width in zip(pairwise(starts.tolist()), widths.tolist(), strict=True)
            if end > start
            for row, column in assign(tables[start:end].reshape(-1, width), threshold)
        ]
        pairs = numpy.searchsorted(places, cells)
        kept = numpy.flatnonzero(edges & numpy.isin(overlaps.owners, pairs))
        return cls(overlaps, pairs, scores[pairs], kept)

    def sentences(self) -> numpy.ndarray:
        """That of each pair."""
        first = self.overlaps.sides[0].first_predicates
        return numpy.searchsorted(first, self.overlaps.candidates[0, self.pairs], "right") - 1

    def only(self, wanted: numpy.ndarray) -> "Alignment":
        """`wanted` has a flag for each pair."""
        edges = self.edges[wanted[self.edge_pairs()]]
        return Alignment(self.overlaps, self.pairs[wanted], self.scores[wanted], edges)

    def edge_pairs(self) -> numpy.ndarray:
        """Each edge's place in `pairs`."""
        return numpy.searchsorted(self.pairs, self.overlaps.owners[self.edges])

    def _of_pairs(self, column: str, candidates: numpy.ndarray) -> list[list[str]]:
        sides = zip(self.overlaps.sides, self.overlaps.candidates[:, candidates], strict=True)
        return [getattr(side, column).at(predicates) for side, predicates in sides]

    def _roles(self) -> list[list[str]]:
        sides = zip(self.overlaps.sides, self.overlaps.edges[:, self.edges], strict=True)
        return [side.roles.at(arguments) for side, arguments in sides]

    def counts(self) -> Counts:
        lemmas = self._of_pairs("lemmas", self.overlaps.owners[self.edges])
        return Counts(
            Counter(zip(*self._of_pairs("lemmas", self.pairs), strict=True)),
            Counter(zip(*lemmas, *self._roles(), strict=True)),
            Counter(zip(*self._of_pairs("kinds", self.pairs), strict=True)),
        )

    def records(self) -> list[Record]:
        """One for each sentence pair."""
        source, target = self.overlaps.sides
        records: list[Record] = [{"pairs": []} for _ in range(len(self.overlaps))]
        sources, targets = self.overlaps.candidates[:, self.pairs]
        pairs: list[Record] = [
            {"source": i, "target": j, "score": score, "lemmas": lemmas, "arguments": []}
            for i, j, score, *lemmas in zip(
                source.positions[sources].tolist(),
                target.positions[targets].tolist(),
                self.scores.clip(max=1).round(4).tolist(),  # probabilities can lift it above 1
                *self._of_pairs("lemmas", self.pairs),
                strict=True,
            )
        ]
        for sentence, pair in zip(self.sentences().tolist(), pairs, strict=True):
            records[sentence]["pairs"].append(pair)
        sources, targets = self.overlaps.edges[:, self.edges]
        for owner, i, j, *roles in zip(
            self.edge_pairs().tolist(),
            source.heads[sources].tolist(),
            target.heads[targets].tolist(),
            *self._roles(),
            strict=True,
        ):
            pairs[owner]["arguments"].append({"source": i, "target": j, "roles": roles})
        return records
