"""What a run keeps of CLAR, in its folder and its archive. Reading it needs no torch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy
from numpy.lib.npyio import NpzFile

from clar_allennlp.compat.own_archives import EXTRAS_FOLDER
from clar_allennlp.files import StrPath, UserError, atomic_output, check_format_version

FORMAT_VERSION = 2  # version 1 lacks `started`, and a link's `evidence` and `outdone`


@dataclass
class Record:
    """
    The pairs that CLAR made in a run, and what became of their rows.

    # Parameters

    links : `HeadPairing.describe()` for each target with each source, as of the best epoch.
    arrays : For link i, the heads' weights at the first matching (`i.before.source` and
        `i.before.target`), the same at the best epoch (`i.after.source` and `i.after.target`),
        and the transform's parameters, such as `i.transform.psi`.
    first_epoch : The first epoch with CLAR, counted from 0.
    penalties : Each epoch's mean penalty, before weighting.
    started : Whether a `HeadStart` set the targets' rows. A record of version 1 does not say.
    """

    links: list[dict[str, Any]]
    arrays: dict[str, numpy.ndarray]
    first_epoch: int
    penalties: dict[str, float]
    started: bool | None = None

    def __post_init__(self) -> None:
        self.links = [{"evidence": {}, "outdone": [], **link} for link in self.links]

    def add_earlier(self, earlier: "Record") -> None:
        """Takes over the links of another record, except those of heads that are targets here."""
        renewed = {link["target"] for link in self.links}
        for index, link in enumerate(earlier.links):
            if not renewed & {link["source"], link["target"]}:
                for name, array in earlier.arrays.items():
                    number, _, part = name.partition(".")
                    if number == str(index):
                        self.arrays[f"{len(self.links)}.{part}"] = array
                self.links.append(link)

    def write(self, run: StrPath) -> None:
        """Writes the record into the folder `clar` of a run's folder."""
        with atomic_output(Path(run, EXTRAS_FOLDER, "weights.npz"), "wb") as file:
            numpy.savez(file, **self.arrays)  # type: ignore[arg-type]
        fields = {name: value for name, value in vars(self).items() if name != "arrays"}
        with atomic_output(Path(run, EXTRAS_FOLDER, "pairs.json")) as file:
            json.dump({"format_version": FORMAT_VERSION, **fields}, file, indent=1)

    @classmethod
    def read(cls, run: StrPath) -> "Record | None":
        """Reads the record in a run's folder. A run without CLAR gives None."""
        path = Path(run, EXTRAS_FOLDER, "pairs.json")
        if not path.exists():
            return None
        try:
            fields = {**json.loads(path.read_text(encoding="utf-8"))}
            version = fields.pop("format_version", None)
            check_format_version(f"{run}: CLAR's record", version, (1, FORMAT_VERSION))
            with path.with_name("weights.npz").open("rb") as file:
                return cls(arrays=dict(NpzFile(file)), **fields)
        except UserError:
            raise
        except (ValueError, TypeError, BadZipFile, EOFError) as error:
            raise UserError(f"{run}: CLAR's record is damaged ({error})") from None
