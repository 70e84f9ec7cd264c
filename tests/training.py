"""Builds configs with the shipped library, and trains them in the test's own process."""

import json
import logging
import subprocess
import sys
from pathlib import Path

import _jsonnet
from allennlp.commands.train import train_model
from allennlp.common import Params

import clar_allennlp.plugin  # noqa: F401
from tests.stand_ins import CONFIGS


class Code(str):
    """An argument of `experiment` that is Jsonnet, not a string."""


def evaluate(code):
    snippet = f"local clar = import 'clar.libsonnet'; {code}"
    return json.loads(_jsonnet.evaluate_snippet(str(CONFIGS / "test.jsonnet"), snippet))


def experiment(bert=None, small=True, **arguments):
    """`clar.experiment` on the sample, by default briefly and with narrow layers."""
    defaults = {"data": Code("clar.sample"), "source": "en", "target": "de"}
    if small:
        defaults |= {"epochs": 3, "batches_per_epoch": 6}
    if bert is not None:
        defaults["embedder"] = Code(f"clar.bert({json.dumps(bert)})")
    written = (
        f"{name}={value if isinstance(value, Code) else json.dumps(value, default=str)}"
        for name, value in (defaults | arguments).items()
    )
    config = evaluate(f"clar.experiment({', '.join(written)})")
    if small:
        narrow(config["model"])
    return config


def callback(config, name):
    return next(entry for entry in config["trainer"]["callbacks"] if entry["type"] == name)


def narrow(part):
    for key, value in part.items():
        if isinstance(value, dict):
            narrow(value)
        elif key in ("width", "hidden_size"):
            part[key] = 32


def train(config, folder, **options):
    handlers, excepthook = logging.root.handlers[:], sys.excepthook
    try:
        train_model(Params(json.loads(json.dumps(config))), str(folder), **options)
    finally:  # AllenNLP sends all later logging to the run's folder
        logging.root.handlers[:], sys.excepthook = handlers, excepthook
    return Path(folder)


def metrics(run):
    return json.loads((run / "metrics.json").read_text())


def command(name, *arguments, **options):
    """Runs an installed command, as a user does."""
    program = [str(Path(sys.executable).with_name(name)), *map(str, arguments)]
    return subprocess.run(program, capture_output=True, text=True, check=False, **options)
