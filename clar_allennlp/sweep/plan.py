"""Reads a sweep file: the runs to train, and the files to score each on."""

import json
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import _jsonnet
from more_itertools import unique_everseen

from clar_allennlp.files import CorpusError, UserError
from clar_allennlp.files.fingerprints import fingerprint, missing_files

_MISSING_FILES_NAMED = 5


@dataclass
class Evaluation:
    """
    One score that is taken of each run of a setting.

    # Parameters

    name : The heading of its table.
    language : The language of the file.
    file : The fields of the reader's `CorpusFile`, which say what to score on.
    metric : The row of `clar score` that the table shows.
    merge : Roles to rename before they are compared, or "pairs" to merge them by CLAR's pairs.
    ignore_trees : Whether to label from the words alone, even where the file has trees.
    last_epoch : Whether to score the last epoch's weights, and not the best epoch's.
    """

    name: str
    language: str
    file: dict[str, Any]
    metric: str
    merge: dict[str, str] | str
    ignore_trees: bool
    last_epoch: bool

    @cached_property
    def file_key(self) -> str:
        """The fingerprint of the file's content, and of how it is read."""
        return fingerprint({"file": self.file})

    @cached_property
    def key(self) -> str:
        """Names the stored counts. They cover every metric, so the metric is no part of it."""
        merge = sorted(self.merge.items()) if isinstance(self.merge, dict) else self.merge
        parts = [self.language, self.file_key, merge, self.last_epoch, self.ignore_trees]
        return fingerprint({"of": parts})

    @property
    def title(self) -> str:
        """The name, with a note if the last epoch is scored."""
        return self.name + (", last epoch" if self.last_epoch else "")


@dataclass
class Run:
    """One training: its place in the grid, its AllenNLP config, and the scores to take of it."""

    method: str
    setting: str
    seed: int
    config: dict[str, Any]
    evaluations: list[Evaluation] = field(default_factory=list)

    @cached_property
    def key(self) -> str:
        """The fingerprint of the config and its data, which names the run's folder."""
        return fingerprint(self.config)

    def __str__(self) -> str:
        return f"{self.method}, {self.setting}, seed {self.seed}"

    def knows(self, language: str) -> bool:
        """Says whether the run, or its first stage in an archive, trains on the language."""
        data = self.config.get("train_data_path")
        callbacks = self.config.get("trainer", {}).get("callbacks") or []
        sources = [name for c in callbacks if isinstance(c, dict) for name in c.get("sources", [])]
        return not isinstance(data, dict) or language in [*data, *sources]


@dataclass
class Sweep:
    """
    A grid of methods, settings and seeds.

    # Parameters

    methods, settings : Their names, in the order of the tables.
    baseline : The method that each other one is compared with.
    means : For each row of averages, the settings that it averages.
    runs : One for each method, setting and seed that has a config.
    """

    methods: list[str]
    baseline: str
    settings: list[str]
    means: dict[str, list[str]]
    runs: list[Run]


def read_sweep(path: str) -> Sweep:
    """Evaluates a sweep's Jsonnet file. A fault or a missing data file is a `UserError`."""
    grid = _evaluate(path)
    if not isinstance(grid, dict) or not {"runs", "settings", "baseline"} <= grid.keys():
        raise CorpusError(path, None, "a sweep file is one call of `grid` in sweep.libsonnet")
    runs = [Run(**fields) for fields in grid["runs"] if fields["config"] is not None]
    if not all(isinstance(run.config, dict) for run in runs):
        raise CorpusError(path, None, "`config` must return an AllenNLP config, or null")
    for setting in grid["settings"]:
        for fields in setting["tests"]:
            evaluation = Evaluation(**fields)
            # A monolingual run has no score in the source language.
            able = [r for r in runs if r.setting == setting["name"] and r.knows(fields["language"])]
            if not able:
                cause = f"no run of {setting['name']!r} trains on {evaluation.language!r}"
                raise CorpusError(path, None, f"{cause}, the language of {evaluation.name!r}")
            for run in able:
                run.evaluations.append(evaluation)
    _require_files(runs)
    settings = [setting["name"] for setting in grid["settings"]]
    return Sweep(grid["methods"], grid["baseline"], settings, grid["means"], runs)


def _evaluate(path: str) -> Any:
    Path(path).open("rb").close()  # for the usual message
    # As in `allennlp train`, std.extVar reads the environment.
    variables = {name: text for name, text in os.environ.items() if (name + text).isprintable()}
    try:
        return json.loads(_jsonnet.evaluate_file(path, ext_vars=variables))
    except RuntimeError as error:
        message, *trace = str(error).strip().splitlines()
        message = re.sub(r"^\w+ ERROR: ", "", message)
        message = message.replace("undefined external variable:", "set the environment variable")
        places = re.findall(r"\S+sonnet:\d+", "\n".join(trace))
        own = [place for place in places if not place.startswith("std.")]
        raise CorpusError(path, None, message + (f" (at {own[0]})" if own else "")) from None


def _require_files(runs: list[Run]) -> None:
    readers = [run.config for run in runs]
    readers += [{"file": evaluation.file} for run in runs for evaluation in run.evaluations]
    missing = list(unique_everseen(path for reader in readers for path in missing_files(reader)))
    if missing:
        named = ", ".join(missing[:_MISSING_FILES_NAMED])
        more = ", ..." if len(missing) > _MISSING_FILES_NAMED else ""
        raise UserError(f"{len(missing)} missing file(s), seen from {Path.cwd()}: {named}{more}")
