"""What the benchmarks share: their data, and timing that takes turns."""

import statistics
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from clar_allennlp.corpus import Sentence, read_corpus

CORPORA = Path("../shared/data/corpora")
MBERT = "google-bert/bert-base-multilingual-cased"


def sentences(language: str, count: int | None = None, split: str = "dev") -> list[Sentence]:
    return list(islice(read_corpus(CORPORA / language / f"{split}.conll09.gz"), count))


def seconds(jobs: dict[str, Callable[[], object]], rounds: int) -> dict[str, list[float]]:
    """Each round runs every job once, so that a drift in the machine's speed hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    return times


def spread(values: list[float], digits: int = 2) -> str:
    """The median, and the range."""
    low, middle, high = min(values), statistics.median(values), max(values)
    return f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"
