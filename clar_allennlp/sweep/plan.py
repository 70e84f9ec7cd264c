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
    name: str
    language: str
    file: dict[str, Any]  # the fields of the reader's CorpusFile
    metric: str
    merge: dict[str, str] | str  # or "pairs"
    last_epoch: bool

    @cached_property
    def file_key(self) -> str:
        return fingerprint({"file": self.file})

    @cached_property
    def key(self) -> str:
        """Without the metric, since the counts of every metric are stored."""
        merge = sorted(self.merge.items()) if isinstance(self.merge, dict) else self.merge
        return fingerprint({"of": [self.language, self.file_key, merge, self.last_epoch]})

    @property
    def title(self) -> str:
        return self.name + (", last epoch" if self.last_epoch else "")


@dataclass
class Run:
    method: str
    setting: str
    seed: int
    config: dict[str, Any]
    evaluations: list[Evaluation] = field(default_factory=list)

    @cached_property
    def key(self) -> str:
        return fingerprint(self.config)

    def __str__(self) -> str:
        return f"{self.method}, {self.setting}, seed {self.seed}"

    def knows(self, language: str) -> bool:
        data = self.config.get("train_data_path")
        return not isinstance(data, dict) or language in data


@dataclass
class Sweep:
    methods: list[str]
    baseline: str
    settings: list[str]
    means: dict[str, list[str]]
    runs: list[Run]


def read_sweep(path: str) -> Sweep:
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
