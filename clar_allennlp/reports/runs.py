"""What `allennlp train` left in a run's folder."""

import json
import re
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from clar_allennlp.clar.record import Record
from clar_allennlp.corpus import StrPath, UserError


class Run:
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
        try:
            self.record = Record.read(folder)
        except (json.JSONDecodeError, BadZipFile, EOFError) as error:
            raise UserError(f"{folder}: CLAR's record is damaged ({error})") from None

    @property
    def model_type(self) -> str:
        model = self.config.get("model", {})
        return model if isinstance(model, str) else model.get("type", "unknown")

    @property
    def archive(self) -> Path:
        """An unfinished run has no archive, but its folder loads as one."""
        packed = self.folder / "model.tar.gz"
        return packed if packed.exists() else self.folder


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise UserError(f"{path}: the file is damaged ({error})") from None
