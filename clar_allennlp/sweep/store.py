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
        """Gives the run's folder within the folder of all runs. It need not exist yet."""
        return cls(runs_folder / run.key)

    # These two lie outside, since training starts by emptying the folder.
    @property
    def log(self) -> Path:
        """The file that gets all that the run prints."""
        return self.path.with_suffix(".log")

    @property
    def lock(self) -> Path:
        """The file that keeps two sweeps from training this run at once."""
        return self.path.with_suffix(".lock")

    @property
    def trained(self) -> bool:
        """Whether training ended. An archive proves nothing, as an interrupt writes one too."""
        return (self.path / "trained").exists()

    def mark_trained(self) -> None:
        """Records that training ran to its end."""
        with atomic_output(self.path / "trained"):
            pass

    def has(self, evaluation: Evaluation) -> bool:
        """Says whether the run is trained and has this evaluation's counts."""
        return self.trained and self._counts_path(evaluation).exists()

    def read(self, evaluation: Evaluation) -> SentenceTallies:
        """Loads the counts that `write` stored for this evaluation."""
        return json.loads(self._counts_path(evaluation).read_text(encoding="utf-8"))

    def write(self, evaluation: Evaluation, counts: SentenceTallies) -> None:
        """Stores each sentence's counts for this evaluation."""
        with atomic_output(self._counts_path(evaluation)) as file:
            file.write(json.dumps(counts))

    def _counts_path(self, evaluation: Evaluation) -> Path:
        return self.path / "scores" / f"{evaluation.key}.json"
