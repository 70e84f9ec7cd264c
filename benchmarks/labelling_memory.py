"""
Start-up time and peak memory of the real `clar label`, and its memory at ten times the input.

    python benchmarks/labelling_memory.py ARCHIVE

The archive must label English. Its first use, which exports it into the cache, is not timed.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import peak_memory, seconds, sentences, spread
from tabulate import tabulate

from clar_allennlp.corpus import write_corpus

IMPORT = "`import allennlp.commands`"


def label(archive, source, *options):
    """Returns the command's peak memory in MiB."""
    options = "--language", "en", "--device", "cpu", *options
    return peak_memory(["label", archive, source, "--output", f"{source}.jsonl", *options])


def one_sentence(archive, folder, rounds):
    source = folder / "one.txt"
    source.write_text("The committee will send its report to the council next week.\n")
    label(archive, source)
    peaks = {}

    def measure(name, *options):
        peaks[name] = label(archive, source, *options)

    jobs = {IMPORT: partial(subprocess.check_call, [sys.executable, "-c", IMPORT.strip("`")])}
    for name, *options in ["`clar label`"], ["`clar label --fast`", "--fast"]:
        jobs[name] = partial(measure, name, *options)
    times = seconds(jobs, rounds)
    for name, own in times.items():
        shares = [time / base for time, base in zip(own, times[IMPORT], strict=True)]
        yield name, spread(own), "1" if name == IMPORT else spread(shares), peaks.get(name)


def larger_inputs(archive, folder, most):
    """With `--fast`, which takes a third of the time and holds the same things in memory."""
    corpus = sentences("en", most, split="train")
    for count in len(corpus) // 10, len(corpus):
        write_corpus(corpus[:count], folder / "in.conll09")
        yield f"{count:,}", label(archive, folder / "in.conll09", "--fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("archive")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--sentences", type=int, help="in the larger input; by default, all 12,542")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        headers = ["one sentence", "seconds", "share of that import", "peak MiB"]
        rows = one_sentence(args.archive, Path(folder), args.rounds)
        print(tabulate(rows, headers, "github", floatfmt=".0f"), end="\n\n", flush=True)
        rows = larger_inputs(args.archive, Path(folder), args.sentences)
        print(tabulate(rows, ["sentences, with `--fast`", "peak MiB"], "github", floatfmt=".0f"))
