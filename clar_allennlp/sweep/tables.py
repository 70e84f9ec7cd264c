"""Writes a sweep's scores as Markdown and CSV, in points from 0 to 100."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from more_itertools import map_reduce
from tabulate import tabulate

from clar_allennlp.corpus.spreadsheets import Cells, write_rows
from clar_allennlp.files import atomic_output
from clar_allennlp.sweep.summary import Result, Row

_RATES = ("precision", "recall", "f1")


def markdown(rows: Sequence[Row], baseline: str) -> str:
    """Returns a table for each test, in which the methods are compared with `baseline`."""
    headers = ["setting", "method", "seeds", "precision", "recall", "F1"]
    headers += [f"F1 - {_escape(baseline)}", "95% interval", "p"]
    sections = []
    for (test, metric), own in map_reduce(rows, lambda row: (row.test, row.metric)).items():
        alignment = ["left"] * 2 + ["right"] * (len(headers) - 2)
        table = tabulate(
            map(_markdown_cells, own), headers, "pipe", disable_numparse=True, colalign=alignment
        )
        sections.append(f"### {_escape(test)} ({metric})\n\n{table}\n")
    return "\n".join(sections)


def _markdown_cells(row: Row) -> list[str]:
    rates = [f"{100 * rate:.2f}" for rate in row.rates]
    if row.spreads:
        rates = [f"{rate} ± {100 * sd:.2f}" for rate, sd in zip(rates, row.spreads, strict=True)]
    test = ["", "", ""]
    if gain := row.difference:
        interval = f"{100 * gain.low:+.2f} to {100 * gain.high:+.2f}"
        test = [f"{100 * gain.value:+.2f}", interval, f"{gain.p:.4f}"]
    return [_escape(row.setting), _escape(row.method), str(row.seeds), *rates, *test]


def _escape(label: str) -> str:
    return re.sub(r"([\\|<>*`\[\]])", r"\\\1", " ".join(label.split()))


def write_summary_csv(rows: Sequence[Row], path: Path, inputs: Sequence[str]) -> None:
    """Writes the rows of the summary. The file may replace none of `inputs`."""

    def cells(row: Row) -> Cells:
        blank: list[float | None] = [None] * 3
        numbers = [*row.rates, *(row.spreads or blank)]
        gain = row.difference
        numbers += [gain.value, gain.low, gain.high] if gain else blank
        labels = [row.test, row.metric, row.setting, row.method]
        return [*labels, row.seeds, *_points(numbers), round(gain.p, 4) if gain else None]

    headers = ["test", "metric", "setting", "method", "seeds", *_RATES]
    headers += [*(f"{rate}_sd" for rate in _RATES), "difference", "low", "high", "p"]
    _write_csv(path, headers, map(cells, rows), inputs)


def write_runs_csv(results: Sequence[Result], path: Path, inputs: Sequence[str]) -> None:
    """Writes a row for each run's own score. The file may replace none of `inputs`."""

    def cells(result: Result) -> Cells:
        run, evaluation = result.run, result.evaluation
        labels = [evaluation.title, evaluation.metric, run.setting, run.method]
        return [*labels, run.seed, *_points(result.score.rates.tolist()), str(result.folder)]

    headers = ["test", "metric", "setting", "method", "seed", *_RATES, "folder"]
    _write_csv(path, headers, map(cells, results), inputs)


def _points(rates: Iterable[float | None]) -> list[float | None]:
    return [None if rate is None else round(100 * float(rate), 4) for rate in rates]


def _write_csv(
    path: Path, headers: list[str], rows: Iterable[Cells], inputs: Sequence[str]
) -> None:
    with atomic_output(path, inputs=inputs) as file:
        write_rows(file, [headers, *rows])
