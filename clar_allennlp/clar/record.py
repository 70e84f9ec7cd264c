"""What a run keeps of CLAR, in its folder and its archive. Reading it needs no torch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy
from numpy.lib.npyio import NpzFile

from clar_allennlp.compat.archives import EXTRAS_FOLDER
from clar_allennlp.files import StrPath, UserError, atomic_output

FORMAT_VERSION = 1


@dataclass
class Record:
    """
    `links` holds `Link.describe()` for each target, as of the best epoch. `arrays` holds, for
    link i, the heads' weights `i.before.source` and `i.before.target` at matching, the same for
    `after` at the best epoch, and the transform's parameters, such as `i.transform.psi`.
    """

    links: list[dict[str, Any]]
    arrays: dict[str, numpy.ndarray]
    first_epoch: int  # the first with CLAR, from 0
    penalties: dict[str, float]  # each epoch's mean, before weighting

    def write(self, run: StrPath) -> None:
        with atomic_output(Path(run, EXTRAS_FOLDER, "weights.npz"), "wb") as file:
            numpy.savez(file, **self.arrays)  # type: ignore[arg-type]
        fields = {name: value for name, value in vars(self).items() if name != "arrays"}
        with atomic_output(Path(run, EXTRAS_FOLDER, "pairs.json")) as file:
            json.dump({"format_version": FORMAT_VERSION, **fields}, file, indent=1)

    @classmethod
    def read(cls, run: StrPath) -> "Record | None":
        """None for a run without CLAR."""
        path = Path(run, EXTRAS_FOLDER, "pairs.json")
        if not path.exists():
            return None
        try:
            fields = {**json.loads(path.read_text(encoding="utf-8"))}
            if (version := fields.pop("format_version", None)) == FORMAT_VERSION:
                with path.with_name("weights.npz").open("rb") as file:
                    return cls(arrays=dict(NpzFile(file)), **fields)
        except (ValueError, TypeError, BadZipFile, EOFError) as error:
            raise UserError(f"{run}: CLAR's record is damaged ({error})") from None
        raise UserError(f"{path}: format version {version} is unknown to this release")
