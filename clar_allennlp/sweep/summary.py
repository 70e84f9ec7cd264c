"""Turns the finished runs' counts into rows: means over seeds, and tests against the baseline."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy

from clar_allennlp.scoring import Tally
from clar_allennlp.scoring.bootstrap import Difference, difference, resampled_f1
from clar_allennlp.sweep.plan import Evaluation, Run, Sweep
from clar_allennlp.sweep.store import RunFolder


@dataclass
class Score:
    """A run's precision, recall and F1, and its F1 on each of the bootstrap's resamples."""

    rates: numpy.ndarray  # precision, recall and F1
    resampled: numpy.ndarray  # F1

    @classmethod
    def mean(cls, scores: Sequence["Score"]) -> "Score":
        """Averages scores, one resample at a time, so that the mean can be tested too."""
        rates = numpy.mean([score.rates for score in scores], axis=0)
        return cls(rates, numpy.mean([score.resampled for score in scores], axis=0))


Cell = dict[int, Score]  # by seed


@dataclass
class Result:
    """The score of one finished run in one evaluation, with that run's folder."""

    run: Run
    evaluation: Evaluation
    folder: Path
    score: Score


@dataclass
class Row:
    """A line of the summary: one method in one setting, averaged over its seeds."""

    test: str
    metric: str
    setting: str
    method: str
    seeds: int
    rates: list[float]
    spreads: list[float] | None  # standard deviations over the seeds
    difference: Difference | None  # in F1, from the baseline


def read_results(sweep: Sweep, runs_folder: Path) -> Iterator[Result]:
    """Yields every score that the sweep's runs have stored so far."""
    for run in sweep.runs:
        folder = RunFolder.of(run, runs_folder)
        for evaluation in filter(folder.has, run.evaluations):
            counts = numpy.array(folder.read(evaluation)[evaluation.metric])
            tally = Tally(*counts.sum(0).tolist())
            rates = numpy.array([tally.precision, tally.recall, tally.f1])
            # Settings that share a file share its resamples, as a mean over them needs.
            resampled = resampled_f1(counts, seed=int(evaluation.file_key, 16))
            yield Result(run, evaluation, folder.path, Score(rates, resampled))


def summarise(sweep: Sweep, results: Sequence[Result]) -> Iterator[Row]:
    """Yields the rows of each table, with the sweep's means after its settings."""
    tables: dict[tuple[str, str], dict[tuple[str, str], Cell]] = {}
    for result in results:
        run, evaluation = result.run, result.evaluation
        table = tables.setdefault((evaluation.title, evaluation.metric), defaultdict(dict))
        table[run.setting, run.method][run.seed] = result.score
    groups = [*((setting, [setting]) for setting in sweep.settings), *sweep.means.items()]
    for (test, metric), table in tables.items():
        for name, settings in groups:
            cells = {m: _mean([table[setting, m] for setting in settings]) for m in sweep.methods}
            for method, cell in cells.items():
                if cell:
                    rates = numpy.array([score.rates for score in cell.values()])
                    spreads = rates.std(0, ddof=1).tolist() if len(cell) > 1 else None
                    gain = _compare(cell, {} if method == sweep.baseline else cells[sweep.baseline])
                    means = rates.mean(0).tolist()
                    yield Row(test, metric, name, method, len(cell), means, spreads, gain)


def _shared_seeds(cells: Sequence[Cell]) -> list[int]:
    return sorted(set.intersection(*map(set, cells))) if cells else []


def _mean(cells: Sequence[Cell]) -> Cell:
    return {seed: Score.mean([cell[seed] for cell in cells]) for seed in _shared_seeds(cells)}


def _compare(cell: Cell, baseline: Cell) -> Difference | None:
    seeds = _shared_seeds([cell, baseline])
    if not seeds:
        return None
    own, other = (Score.mean([side[seed] for seed in seeds]) for side in (cell, baseline))
    return difference(own.rates[-1] - other.rates[-1], own.resampled - other.resampled)
