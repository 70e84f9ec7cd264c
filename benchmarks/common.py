"""What the benchmarks share: their data, and timing that takes turns."""

import csv
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from clar_allennlp.corpus import Sentence, read_corpus

CORPORA = Path("../shared/data/corpora")
PARALLEL = Path("../shared/data/parallel")
LANGUAGES = {"fi": "Finnish", "hr": "Croatian", "es": "Spanish", "de": "German", "zh": "Chinese"}
MBERT = "google-bert/bert-base-multilingual-cased"
XLMR = "FacebookAI/xlm-roberta-base"


def sentences(language: str, count: int | None = None, split: str = "dev") -> list[Sentence]:
    return list(islice(read_corpus(CORPORA / language / f"{split}.conll09.gz"), count))


def pud(language: str) -> str:
    return str(PARALLEL / f"pud.{language}.conllu.gz")


def sweep_runs(path: str, test: str = "from words alone") -> list[dict[str, str]]:
    """Gives the rows of a sweep's `runs.csv` for one of its tests."""
    with Path(path).open(encoding="utf-8") as file:
        return [run for run in csv.DictReader(file) if run["test"] == test]


def cpu_name() -> str:
    """Names the CPU, with the instructions that decide the speed."""
    fields = dict(
        re.findall(r"^(model name|flags)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    )
    wanted = "avx2", "avx512f", "avx512_vnni", "avx512_bf16", "amx_tile"
    flags = [flag for flag in wanted if flag in fields.get("flags", "").split()]
    return f"{fields.get('model name', 'a CPU')} ({', '.join(flags)})"


def peak_memory(command: list) -> float:
    """Runs the installed `clar`. Returns the MiB of its largest process."""
    clar = Path(sys.executable).with_name("clar")
    process = subprocess.Popen([clar, *map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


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
