"""Finds the export of an archive or an encoder in the cache, without importing torch."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clar_allennlp.compat.hub import encoder_folder
from clar_allennlp.files import UserError, atomic_output
from clar_allennlp.files.identity import folder_identity
from clar_allennlp.inference.exports.store import mark_as_used
from clar_allennlp.inference.onnx_engine import OnnxEngine
from clar_allennlp.inference.onnx_vectors import OnnxWordVectors

_LINK = "encoder_link.json"


class EncoderLink(NamedTuple):
    """
    Leads from a model's entry to its encoder's. It is written once torch has loaded the encoder
    and found its weights to be the model's, and holds only while the encoder's files stay the same.
    """

    entry: str  # the name of the encoder's entry
    source: str | None  # its name on the hub or its folder; None if it is inside the archive
    files: str | None  # the identity of that folder's files

    def write(self, entry: Path) -> None:
        """Stores the link in a model's entry."""
        with atomic_output(entry / _LINK) as file:
            json.dump(self._asdict(), file)

    def holds(self) -> bool:
        """Says whether the encoder's files are still those that were checked."""
        if self.source is None:
            return True
        folder = encoder_folder(self.source, weights=False)
        return self.files is not None and self.files == folder_identity(folder)


def cached_vectors(entry: Path, fast: bool = False) -> OnnxWordVectors | None:
    """Returns the encoder that an entry links to, or None if anything is missing or has changed."""
    with suppress(OSError, ValueError, TypeError, UserError):
        link = EncoderLink(**json.loads((entry / _LINK).read_text(encoding="utf-8")))
        if link.holds():
            for used in entry, entry.with_name(link.entry):
                mark_as_used(used)
            return OnnxWordVectors(entry.with_name(link.entry), fast)
    return None


def cached_engine(entry: Path, fast: bool = False) -> OnnxEngine | None:
    """Returns the engine of a model's entry, or None if anything is missing or has changed."""
    if vectors := cached_vectors(entry, fast):
        with suppress(UserError):
            return OnnxEngine(entry, vectors)
    return None
