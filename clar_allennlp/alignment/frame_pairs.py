"""Pairs predicates one to one, and holds the outcome for a chunk of sentence pairs."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy
from scipy.optimize import linear_sum_assignment

from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.overlaps import Overlaps

AlignmentRecord = dict[str, Any]  # one sentence pair, as in a line of `clar align`'s output


def assign(scores: numpy.ndarray, threshold: float) -> list[tuple[int, int]]:
    """
    Pairs rows with columns one to one for the highest sum, by the Kuhn-Munkres algorithm.

    # Parameters

    scores : `numpy.ndarray`
        Shape (source predicates, target predicates).
    threshold : `float`
        Pairs that score less than this, or nothing at all, are dropped afterwards.

    # Returns

    The row and the column of each pair.
    """
    rows, columns = linear_sum_assignment(scores, maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), scores[rows, columns].tolist(), strict=True)
    return [(row, column) for row, column, score in pairs if score >= threshold and score > 0]


class Choice(NamedTuple):
    """What an alignment took from a chunk's `Overlaps`. The numbers are in rising order."""

    pairs: numpy.ndarray  # (pairs,) the numbers of the candidates that became predicate pairs
    scores: numpy.ndarray  # (pairs,) the score of each of them
    edges: numpy.ndarray  # the numbers of the edges that join their aligned arguments


@dataclass
class Alignment:
    """The aligned predicates and arguments of a chunk, which can be counted or described."""

    overlaps: Overlaps
    choice: Choice

    @classmethod
    def of(
        cls, overlaps: Overlaps, scores: numpy.ndarray, edges: numpy.ndarray, threshold: float
    ) -> "Alignment":
        """
        Pairs the predicates of each sentence pair by `assign`.

        `scores` (candidates,) and the flags `edges` (edges,) come from `best_argument_sets`.
        """
        # Each sentence pair has a table of source by target predicates. To fill them all in one
        # step, they lie end to end in `tables`, where each candidate has its place.
        firsts = [side.first_predicates for side in overlaps.sides]
        heights, widths = map(numpy.diff, firsts)
        starts = numpy.append(0, (heights * widths).cumsum())
        sentences = overlaps.candidate_sentences()
        rows, columns = overlaps.candidates - [first[sentences] for first in firsts]
        places = starts[sentences] + rows * widths[sentences] + columns
        tables = numpy.zeros(starts[-1])
        tables[places] = scores
        taken_places = [
            start + row * width + column
            for (start, end), width in zip(pairwise(starts.tolist()), widths.tolist(), strict=True)
            if end > start
            for row, column in assign(tables[start:end].reshape(-1, width), threshold)
        ]
        pairs = numpy.searchsorted(places, taken_places)
        kept_edges = numpy.flatnonzero(edges & numpy.isin(overlaps.owners, pairs))
        return cls(overlaps, Choice(pairs, scores[pairs], kept_edges))

    def edge_pairs(self) -> numpy.ndarray:
        """Gives, for each chosen edge, the place of its predicate pair in `choice.pairs`."""
        return numpy.searchsorted(self.choice.pairs, self.overlaps.owners[self.choice.edges])

    def folds(self, count: int) -> list["Alignment"]:
        """Deals the sentence pairs out in turn to `count` smaller alignments."""
        pairs, scores, edges = self.choice
        turns = self.overlaps.candidate_sentences()[pairs] % count
        edge_turns = turns[self.edge_pairs()]
        choices = (
            Choice(pairs[turns == turn], scores[turns == turn], edges[edge_turns == turn])
            for turn in range(count)
        )
        return [Alignment(self.overlaps, choice) for choice in choices]

    def counts(self) -> Counts:
        """Counts the aligned lemmas, roles and kinds of predicate."""
        pairs, _, edges = self.choice
        edge_lemmas = self._predicate_names("lemmas", self.overlaps.owners[edges])
        return Counts(
            Counter(zip(*self._predicate_names("lemmas", pairs), strict=True)),
            Counter(zip(*edge_lemmas, *self._roles(), strict=True)),
            Counter(zip(*self._predicate_names("kinds", pairs), strict=True)),
        )

    def records(self) -> list[AlignmentRecord]:
        """Describes each sentence pair of the chunk, also those in which nothing is aligned."""
        (source, target), choice = self.overlaps.sides, self.choice
        sources, targets = self.overlaps.candidates[:, choice.pairs]
        pairs: list[dict[str, Any]] = [
            {"source": i, "target": j, "score": score, "lemmas": lemmas, "arguments": []}
            for i, j, score, *lemmas in zip(
                source.positions[sources].tolist(),
                target.positions[targets].tolist(),
                choice.scores.clip(max=1).round(4).tolist(),  # probabilities can lift it above 1
                *self._predicate_names("lemmas", choice.pairs),
                strict=True,
            )
        ]
        sources, targets = self.overlaps.edges[:, choice.edges]
        for owner, i, j, *roles in zip(
            self.edge_pairs().tolist(),
            source.heads[sources].tolist(),
            target.heads[targets].tolist(),
            *self._roles(),
            strict=True,
        ):
            pairs[owner]["arguments"].append({"source": i, "target": j, "roles": roles})
        records: list[AlignmentRecord] = [{"pairs": []} for _ in range(len(self.overlaps))]
        sentences = self.overlaps.candidate_sentences()[choice.pairs]
        for sentence, pair in zip(sentences.tolist(), pairs, strict=True):
            records[sentence]["pairs"].append(pair)
        return records

    def _predicate_names(self, column: str, candidates: numpy.ndarray) -> list[list[str]]:
        """Gives the candidates' `lemmas` or `kinds`: a list for the source, one for the target."""
        sides = zip(self.overlaps.sides, self.overlaps.candidates[:, candidates], strict=True)
        return [getattr(side, column).at(predicates) for side, predicates in sides]

    def _roles(self) -> list[list[str]]:
        """Gives the chosen edges' roles: a list for the source, and one for the target."""
        sides = zip(self.overlaps.sides, self.overlaps.edges[:, self.choice.edges], strict=True)
        return [side.roles.at(arguments) for side, arguments in sides]
