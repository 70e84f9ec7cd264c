"""What a runs folder holds. Each file that a later sweep trusts appears whole or not at all."""

import json
from dataclasses import dataclass
from pathlib import Path

from clar_allennlp.files import atomic_output
from clar_allennlp.sweep.plan import Evaluation, Run

# For each metric and sentence: correct, predicted and gold items.
SentenceTallies = dict[str, list[tuple[int, int, int]]]


@dataclass
class RunFolder:
    """An `allennlp train` folder, named by the fingerprint of its config and data."""

    path: Path

    @classmethod
    def of(cls, run: Run, runs_folder: Path) -> "RunFolder":
        return cls(runs_folder / run.key)

    # These two lie outside, since training starts by emptying the folder.
    @property
    def log(self) -> Path:
        return self.path.with_suffix(".log")

    @property
    def lock(self) -> Path:
        return self.path.with_suffix(".lock")

    @property
    def trained(self) -> bool:
        """An archive proves nothing: AllenNLP also writes one when it is interrupted."""
        return (self.path / "trained").exists()

    def mark_trained(self) -> None:
        with atomic_output(self.path / "trained"):
            pass

    def has(self, evaluation: Evaluation) -> bool:
        return self.trained and self._counts_path(evaluation).exists()

    def read(self, evaluation: Evaluation) -> SentenceTallies:
        return json.loads(self._counts_path(evaluation).read_text(encoding="utf-8"))

    def write(self, evaluation: Evaluation, counts: SentenceTallies) -> None:
        with atomic_output(self._counts_path(evaluation)) as file:
            file.write(json.dumps(counts))

    def _counts_path(self, evaluation: Evaluation) -> Path:
        return self.path / "scores" / f"{evaluation.key}.json"
