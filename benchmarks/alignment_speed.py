"""
Time and peak memory of the real `clar align` with links given, from start to exit.

    python benchmarks/alignment_speed.py SOURCE TARGET LINKS

The three files are repeated. Each copy has lemmas of its own, so the count tables keep growing,
and faster than real text would make them.
"""

import os
import sys
import tempfile
from dataclasses import replace
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path

from common import peak_memory, seconds, spread

from clar_allennlp.corpus import read_corpus, write_corpus

CORES = sorted(os.sched_getaffinity(0))


def copies(path):
    corpus = list(read_corpus(path))
    for copy in count():
        for sentence in corpus:
            yield replace(
                sentence, lemmas=[f"{w}{copy}" for w in sentence.lemmas or sentence.words]
            )


def align(folder, cores, peaks):
    os.sched_setaffinity(0, CORES[:cores])
    files = [folder / "0.conll09", folder / "1.conll09", "--links", folder / "links"]
    peaks.append(peak_memory(["align", *files, "--output", folder / "out.jsonl"]))


if __name__ == "__main__":
    for size, rounds in (500, 3), (10_000, 3), (100_000, 1):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for side in 0, 1:
                write_corpus(islice(copies(sys.argv[1 + side]), size), folder / f"{side}.conll09")
            links = Path(sys.argv[3]).read_text().splitlines(keepends=True)
            (folder / "links").write_text("".join(islice(cycle(links), size)))
            peaks = {cores: [] for cores in (1, len(CORES))}
            jobs = {cores: partial(align, folder, cores, peaks[cores]) for cores in peaks}
            for cores, times in seconds(jobs, rounds).items():
                rate = spread([size / time for time in times], 0)
                print(f"{size} pairs, {cores} core(s): {rate} pairs/s, {max(peaks[cores]):.0f} MiB")
