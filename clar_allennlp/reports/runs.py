"""What `allennlp train` left in a run's folder."""

import json
import re
from pathlib import Path
from typing import Any

from clar_allennlp.clar.record import Record
from clar_allennlp.files import StrPath, UserError


class RunFiles:
    """An unfinished run will do. Epochs count from 0, as in AllenNLP's logs."""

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
    def model_type(self) -> str:
        model = self.config.get("model", {})
        return model if isinstance(model, str) else model.get("type", "unknown")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return {**json.loads(path.read_text(encoding="utf-8"))}
    except (ValueError, TypeError) as error:
        raise UserError(f"{path}: the file is damaged ({error})") from None
