"""Aligns a corpus of any size, and learns the probability model from it."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy
from more_itertools import chunked, take
from tqdm import tqdm

from clar_allennlp.alignment.assignment import Alignment, Record
from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.model import AlignmentModel, weighted
from clar_allennlp.alignment.overlaps import Overlaps, measure_overlaps
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.search import best_argument_sets
from clar_allennlp.alignment.settings import DEFAULT_ALPHA, DEFAULT_BETA, Settings
from clar_allennlp.alignment.spool import Spool
from clar_allennlp.alignment.tuning import best_point, grid_scores
from clar_allennlp.alignment.workers import in_order

T = TypeVar("T")

CHUNK_PAIRS = 500  # the unit of work for a process
_MAX_ROUNDS = 10
_LEVEL = 0.002  # a smaller change in the summed score ends EM


class Aligned(NamedTuple):
    """A run of sentence pairs."""

    lines: list[str]  # JSON
    counts: Counts


class Aligner:
    """
    Measures the word overlaps of `chunks` once. Each is a run of sentence pairs, and goes to one
    of `jobs` processes. `size` is the number of pairs, if known, for the progress bar.
    """

    def __init__(
        self,
        chunks: Iterable[Iterable[SentencePair]],
        settings: Settings | None = None,
        jobs: int = 1,
        size: int | None = None,
    ) -> None:
        self._settings, self._jobs = settings or Settings(), jobs
        self.size = 0
        self.scores: list[float] = []  # the sum over all pairs, after each round of `learn`
        self._overlaps = Spool(self._measure(chunks, size))

    @classmethod
    def of(
        cls, pairs: Iterable[SentencePair], settings: Settings | None = None, jobs: int = 1
    ) -> "Aligner":
        return cls(chunked(pairs, CHUNK_PAIRS), settings, jobs)

    def _measure(
        self, chunks: Iterable[Iterable[SentencePair]], size: int | None
    ) -> Iterator[Overlaps]:
        with progress("overlaps", size) as bar:
            job = partial(measure_overlaps, settings=self._settings)
            for overlaps in in_order(job, chunks, self._jobs):
                self.size += len(overlaps)
                bar.update(len(overlaps))
                yield overlaps

    def _pass(self, title: str, job: Callable[[Overlaps], T]) -> Iterator[T]:
        with progress(title, self.size) as bar:
            for size, result in in_order(partial(_sized, job), self._overlaps, self._jobs):
                bar.update(size)
                yield result

    def learn(
        self, alpha: float = DEFAULT_ALPHA, beta: float = DEFAULT_BETA, tune: bool = False
    ) -> AlignmentModel:
        """
        EM: aligns, counts, and aligns again with those probabilities, until the score levels off.

        With `tune`, each round searches a grid for α and β. A model flatters the pairs that it
        was counted from, and would always get the highest. So even sentences are scored by the
        counts of odd ones, and the reverse.
        """
        model, self.scores = None, []
        for number in range(1, _MAX_ROUNDS + 1):
            aligning = partial(_align, model=model, threshold=self._settings.threshold)
            folds = [Counts() for _ in range(2 if tune else 1)]
            self.scores.append(0.0)
            for score, parts in self._pass(
                f"round {number}", partial(_count, aligning, len(folds))
            ):
                self.scores[-1] += score
                for fold, part in zip(folds, parts, strict=True):
                    fold.add(part)
            if tune:
                search = partial(_held_out_scores, aligning, [*map(AlignmentModel, folds)])
                alpha, beta = best_point(sum(self._pass("grid", search), numpy.zeros((1, 1))))
                folds[0].add(folds[1])
            model = AlignmentModel(folds[0], alpha, beta)
            if number > 1 and abs(self.scores[-1] - self.scores[-2]) <= _LEVEL * self.scores[-1]:
                break
        assert model is not None
        return model

    def is_reversed(self, model: AlignmentModel) -> bool:
        """Whether the model knows this text's first lemmas, but mostly on the other side."""
        known = [set(model.forward.lemmas.names), set(model.backward.lemmas.names)]
        lemmas = [side.lemmas.distinct for first in take(1, self._overlaps) for side in first.sides]
        straight, crossed = (
            sum(len(names.intersection(own)) for names, own in zip(order, lemmas, strict=False))
            for order in (known, known[::-1])
        )
        return crossed > 2 * straight + 2

    def stream(self, model: AlignmentModel | None) -> Iterator[Aligned]:
        """Without a model, word overlap alone decides."""
        job = partial(_describe, model=model, threshold=self._settings.threshold)
        return self._pass("aligning", job)

    def align(self, model: AlignmentModel | None) -> Iterator[Record]:
        """A record for each sentence pair."""
        return (json.loads(line) for part in self.stream(model) for line in part.lines)


def progress(title: str, size: int | None) -> tqdm:
    """A bar for work that lasts. It shows only on a terminal."""
    return tqdm(desc=title, total=size, unit=" pairs", disable=None, leave=False, delay=1)


def _sized(job: Callable[[Overlaps], T], overlaps: Overlaps) -> tuple[int, T]:
    return len(overlaps), job(overlaps)


def _align(overlaps: Overlaps, model: AlignmentModel | None, threshold: float) -> Alignment:
    hits, factors = overlaps.hits, numpy.tile(overlaps.factors, (2, 1))
    if model is not None:
        weights = model.weights(overlaps)
        hits = hits * weighted(model.beta, weights.edges)
        factors = factors * weighted(model.alpha, weights.candidates)
    return Alignment.of(overlaps, *best_argument_sets(overlaps, hits, factors), threshold)


def _folds(alignment: Alignment, count: int) -> list[Alignment]:
    return [alignment.only(alignment.sentences() % count == fold) for fold in range(count)]


def _count(
    aligning: Callable[[Overlaps], Alignment], folds: int, overlaps: Overlaps
) -> tuple[float, list[Counts]]:
    alignment = aligning(overlaps)
    return float(alignment.scores.sum()), [fold.counts() for fold in _folds(alignment, folds)]


def _held_out_scores(
    aligning: Callable[[Overlaps], Alignment], models: list[AlignmentModel], overlaps: Overlaps
) -> numpy.ndarray:
    even, odd = _folds(aligning(overlaps), 2)
    return grid_scores(even, models[1]) + grid_scores(odd, models[0])


def _describe(overlaps: Overlaps, model: AlignmentModel | None, threshold: float) -> Aligned:
    alignment = _align(overlaps, model, threshold)
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return Aligned([encode(record) + "\n" for record in alignment.records()], alignment.counts())
