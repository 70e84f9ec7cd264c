"""
A whole training from an empty cache against another checkout's, and the cost of a training step.

    python benchmarks/training_speed.py [--against FOLDER]

FOLDER is a checkout of another version, such as `git worktree add FOLDER 7c092cc` makes. Each
version trains `clar` with its own default encoder and network, for the same number of steps.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import _jsonnet
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import prepare_environment
from common import CORPORA, cpu_name, seconds, spread
from tabulate import tabulate

import clar_allennlp.plugin  # noqa: F401

HERE = Path(__file__).resolve().parents[1]
STEPS = 20  # the optimizer has a slow step in every 20


def config(checkout, arguments):
    library = json.dumps(str(checkout / "training_configs" / "clar.libsonnet"))
    code = f"local clar = import {library}; clar.experiment(source='en', target='fi', {arguments})"
    return json.loads(_jsonnet.evaluate_snippet(__file__, code))


def data(english, finnish, dev=0):
    def file(language, split):
        return str((CORPORA / language / f"{split}.conll09.gz").resolve())

    corpora = {
        "en": {"train": file("en", "train"), "max_sentences": english},
        "fi": {"train": file("fi", "train"), "max_sentences": finnish},
    }
    if dev:
        corpora["fi"]["dev"] = {"path": file("fi", "dev"), "max_sentences": dev}
    return f"data={json.dumps(corpora)}"


def whole_run(checkout, scale):
    """Runs the real `allennlp train`. Returns its seconds, and its Finnish semantic F1."""
    english, dev, batches = (round(count * scale) for count in (2_500, 162, 100))
    arguments = f"{data(english, 50, dev)}, epochs=8, batches_per_epoch={batches}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(config(checkout, arguments)))
        program = Path(sys.executable).with_name("allennlp")
        command = [program, "train", "config.json", "-s", "run"]
        environment = os.environ | {"PYTHONPATH": str(checkout), "CLAR_CACHE": f"{folder}/cache"}
        start = time.perf_counter()
        result = subprocess.run(
            [*command, "--include-package", "clar_allennlp"],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        elapsed = time.perf_counter() - start
        if result.returncode:
            sys.exit(result.stderr[-3_000:])
        metrics = json.loads(Path(folder, "run", "metrics.json").read_text())
    return elapsed, 100 * metrics["best_validation_fi_semantic_f1"]


def epoch_of(method, cache, folder):
    """Returns a function that trains for an epoch in which the target has joined."""
    options = f"embedder=clar.xlmr(cache={json.dumps(cache)}), clar={{ warmup_epochs: 0 }}"
    length = f"epochs=1000, batches_per_epoch={STEPS}"
    params = Params(config(HERE, f"{data(32, 32)}, method='{method}', {options}, {length}"))
    prepare_environment(params)
    loop = TrainModel.from_params(
        params, serialization_dir=tempfile.mkdtemp(dir=folder), local_rank=0
    )
    for callback in loop.trainer._callbacks:
        callback.on_start(loop.trainer)
    if cache:
        loop.trainer._train_epoch(0)  # the first steps are slow
    return lambda: loop.trainer._train_epoch(1)


def steps(rounds):
    """The trainers take turns an epoch at a time, on the same batches."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CLAR_CACHE"] = folder
        jobs = {f"`{method}`": epoch_of(method, True, folder) for method in ("polyglot", "clar")}
        times = seconds(jobs, rounds)
        times |= seconds({"`clar` without the feature cache": epoch_of("clar", False, folder)}, 1)
    return [(name, spread([1000 * t / STEPS for t in own], 0)) for name, own in times.items()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--against", type=Path, metavar="FOLDER")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="times the usual data and steps")
    args = parser.parse_args()
    print(cpu_name(), end="\n\n")
    checkouts = {"the other checkout": args.against, "this one": HERE}
    runs = {name: whole_run(at.resolve(), args.scale) for name, at in checkouts.items() if at}
    first, _ = next(iter(runs.values()))
    rows = [(name, own, first / own, f1) for name, (own, f1) in runs.items()]
    title = f"{round(2_500 * args.scale):,} + 50 sentences, {8 * round(100 * args.scale)} steps"
    headers = [title, "seconds", "times as fast", "Finnish semantic F1"]
    print(tabulate(rows, headers, "github", floatfmt=".1f"), end="\n\n", flush=True)
    print(tabulate(steps(args.rounds), ["a step of 16 sentences", "ms"], "github"))
