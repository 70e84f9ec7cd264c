"""What `allennlp train` left in a run's folder."""

import json
import re
from pathlib import Path
from typing import Any

from clar_allennlp.clar.record import Record
from clar_allennlp.files import StrPath, UserError


class RunFiles:
    """
    Reads a run's config, each epoch's metrics and CLAR's record. An unfinished run will do.
    Epochs count from 0, as in AllenNLP's logs.

    # Parameters

    folder : The folder that `allennlp train` wrote.
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        if not (self.folder / "config.json").is_file():
            raise UserError(f"{folder}: expected a folder of `allennlp train`, with a config.json")
        self.config = _read_json(self.folder / "config.json")
        files = {
            int(match[1]): path
            for path in self.folder.iterdir()
            if (match := re.fullmatch(r"metrics_epoch_(\d+)\.json", path.name))
        }
        self.epochs = {epoch: _read_json(files[epoch]) for epoch in sorted(files)}
        self.finished = (self.folder / "metrics.json").exists()
        self.best_epoch = self.epochs[max(files)].get("best_epoch") if files else None
        self.record = Record.read(folder)

    @property
    def had_start(self) -> bool:
        """Says whether CLAR set the targets' rows from the sources'."""
        if self.record is not None and self.record.started is not None:
            return self.record.started
        # A record of version 1 leaves that to the config.
        callbacks = self.config.get("trainer", {}).get("callbacks") or []
        return any(
            isinstance(c, dict) and c["type"] == "clar" and c.get("start") for c in callbacks
        )

    @property
    def model_type(self) -> str:
        """Gives the model's registered name."""
        model = self.config.get("model", {})
        return model if isinstance(model, str) else model.get("type", "unknown")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return {**json.loads(path.read_text(encoding="utf-8"))}
    except (ValueError, TypeError) as error:
        raise UserError(f"{path}: the file is damaged ({error})") from None
