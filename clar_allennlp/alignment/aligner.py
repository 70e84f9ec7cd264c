"""Aligns a corpus of any size, and learns the probability model from it."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy
from more_itertools import chunked, consume, flatten, take

from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.frame_pairs import Alignment, AlignmentRecord, Choice
from clar_allennlp.alignment.model import AlignmentModel, weighted
from clar_allennlp.alignment.overlaps import Overlaps, measure_overlaps
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.search import best_argument_sets
from clar_allennlp.alignment.settings import DEFAULT_ALPHA, DEFAULT_BETA, Settings
from clar_allennlp.alignment.spool import Spool
from clar_allennlp.alignment.tuning import best_point, grid_scores
from clar_allennlp.alignment.workers import CHUNK_PAIRS, in_order, progress

T = TypeVar("T")

_MAX_ROUNDS = 10
_CONVERGED = 0.002  # a smaller relative change in the summed score ends EM

_encode = json.JSONEncoder(ensure_ascii=False).encode


class Aligner:
    """
    Aligns the predicates and arguments of sentence pairs that have roles and word links.

    The constructor measures how the arguments overlap and keeps that on disk, so that every later
    pass over the corpus is quick and takes little memory.

    # Parameters

    chunks : `Iterable[Iterable[SentencePair]]`
        The corpus in runs of sentence pairs, each of which goes to one process as a whole.
        `Aligner.of` takes the pairs themselves.
    settings : `Settings`, optional
        The options of the method.
    jobs : `int`, optional (default = `1`)
        How many processes share the work.
    size : `int`, optional
        The number of sentence pairs, if it is known, for the progress bar.
    """

    def __init__(
        self,
        chunks: Iterable[Iterable[SentencePair]],
        settings: Settings | None = None,
        jobs: int = 1,
        size: int | None = None,
    ) -> None:
        self._settings, self._jobs = settings or Settings(), jobs
        self.scores: list[float] = []  # the sum over all pairs, after each round of `learn`
        self._chunk_sizes: list[int] = []
        self._overlaps = Spool(self._measure(chunks, size))

    @classmethod
    def of(
        cls, pairs: Iterable[SentencePair], settings: Settings | None = None, jobs: int = 1
    ) -> "Aligner":
        """Makes an aligner for `pairs`, which it cuts into chunks itself."""
        return cls(chunked(pairs, CHUNK_PAIRS), settings, jobs)

    def learn(
        self, alpha: float = DEFAULT_ALPHA, beta: float = DEFAULT_BETA, tune: bool = False
    ) -> AlignmentModel:
        """
        Learns the probabilities by EM: aligns, counts, and aligns again with those counts, until
        the summed score levels off.

        # Parameters

        alpha, beta : `float`, optional
            The weights of the predicates' and of the roles' probabilities.
        tune : `bool`, optional (default = `False`)
            Whether each round searches a grid for both weights instead. A model flatters the pairs
            that it was counted from, and would always get the highest weights. So even sentences
            are scored by the counts of odd ones, and the reverse.

        # Returns

        The model of the last round.
        """
        model, self.scores = None, []
        for number in range(1, _MAX_ROUNDS + 1):
            folds = [Counts() for _ in range(2 if tune else 1)]
            choices = self._count_into(folds, model, f"round {number}")
            if tune:
                alpha, beta = self._best_weights(Spool(choices), folds)
                folds[0].add(folds[1])
            else:
                consume(choices)
            model = AlignmentModel(folds[0], alpha, beta)
            *earlier, score = self.scores
            if earlier and abs(score - earlier[-1]) <= _CONVERGED * score:
                break
        assert model is not None
        return model

    def align(self, model: AlignmentModel | None) -> Iterator[AlignmentRecord]:
        """
        Yields a record for each sentence pair, in the shape of a line of `clar align`'s output.

        Without a `model`, the overlap of words alone decides.
        """
        return flatten(records for records, _ in self.chunks(model, list))

    def chunks(
        self, model: AlignmentModel | None, render: Callable[[list[AlignmentRecord]], T]
    ) -> Iterator[tuple[T, Counts]]:
        """
        Aligns like `align`, and yields each chunk's records together with their counts.

        The records go through `render`, such as `json_lines`, in the process that made them. That
        spreads its work too, and text passes between processes faster than dictionaries do.
        """
        job = partial(_describe, self._aligning(model), render)
        return self._pass("aligning", job, self._overlaps)

    def is_reversed(self, model: AlignmentModel) -> bool:
        """Tells whether the model knows this text's first lemmas, but mostly on the other side."""
        known = [set(model.forward.lemmas.names), set(model.backward.lemmas.names)]
        lemmas = [side.lemmas.distinct for first in take(1, self._overlaps) for side in first.sides]
        straight, crossed = (
            sum(len(names.intersection(own)) for names, own in zip(order, lemmas, strict=False))
            for order in (known, known[::-1])
        )
        return crossed > 2 * straight + 2

    def _measure(
        self, chunks: Iterable[Iterable[SentencePair]], size: int | None
    ) -> Iterator[Overlaps]:
        with progress("overlaps", size) as bar:
            job = partial(measure_overlaps, settings=self._settings)
            for overlaps in in_order(job, chunks, self._jobs):
                self._chunk_sizes.append(len(overlaps))
                bar.update(len(overlaps))
                yield overlaps

    def _pass(self, title: str, job: Callable[[Any], T], chunks: Iterable[Any]) -> Iterator[T]:
        """Yields the result of `job` for each of `chunks`, under a progress bar."""
        results = in_order(job, chunks, self._jobs)
        with progress(title, sum(self._chunk_sizes)) as bar:
            for result, size in zip(results, self._chunk_sizes, strict=True):
                bar.update(size)
                yield result

    def _aligning(self, model: AlignmentModel | None) -> Callable[[Overlaps], Alignment]:
        return partial(_align, model=model, threshold=self._settings.threshold)

    def _count_into(
        self, folds: list[Counts], model: AlignmentModel | None, title: str
    ) -> Iterator[Choice]:
        """Aligns the corpus once, adds to `folds` and `scores`, and yields each chunk's choice."""
        self.scores.append(0.0)
        job = partial(_count, self._aligning(model), len(folds))
        for choice, parts in self._pass(title, job, self._overlaps):
            self.scores[-1] += float(choice.scores.sum())
            for fold, part in zip(folds, parts, strict=True):
                fold.add(part)
            yield choice

    def _best_weights(self, choices: Iterable[Choice], folds: list[Counts]) -> tuple[float, float]:
        job = partial(_held_out_scores, [*map(AlignmentModel, folds)])
        grids = self._pass("grid", job, map(Alignment, self._overlaps, choices))
        return best_point(sum(grids, numpy.zeros((1, 1))))


def json_lines(records: Iterable[AlignmentRecord]) -> str:
    """Formats records as the lines of `clar align`'s output."""
    return "".join(_encode(record) + "\n" for record in records)


# The jobs below stand outside the class so that they can be sent to other processes.


def _align(overlaps: Overlaps, model: AlignmentModel | None, threshold: float) -> Alignment:
    hits, factors = overlaps.hits, numpy.tile(overlaps.factors, (2, 1))
    if model is not None:
        weights = model.weights(overlaps)
        hits = hits * weighted(model.beta, weights.edges)
        factors = factors * weighted(model.alpha, weights.candidates)
    return Alignment.of(overlaps, *best_argument_sets(overlaps, hits, factors), threshold)


def _count(
    aligning: Callable[[Overlaps], Alignment], folds: int, overlaps: Overlaps
) -> tuple[Choice, list[Counts]]:
    alignment = aligning(overlaps)
    return alignment.choice, [fold.counts() for fold in alignment.folds(folds)]


def _held_out_scores(models: list[AlignmentModel], alignment: Alignment) -> numpy.ndarray:
    even, odd = alignment.folds(2)
    return grid_scores(even, models[1]) + grid_scores(odd, models[0])


def _describe(
    aligning: Callable[[Overlaps], Alignment],
    render: Callable[[list[AlignmentRecord]], T],
    overlaps: Overlaps,
) -> tuple[T, Counts]:
    alignment = aligning(overlaps)
    return render(alignment.records()), alignment.counts()
