"""Lets a `Labeller` be pickled and sent to other processes."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from clar_allennlp.corpus import Sentence
from clar_allennlp.decoding.example import Example, InputRules
from clar_allennlp.decoding.label_set import LabelSet
from clar_allennlp.files import StrPath, UserError
from clar_allennlp.inference.engine import Engine
from clar_allennlp.inference.loading import archive_digest, load_engine, local_archive
from clar_allennlp.inference.word_vectors import WordVectors

_MODELS_IN_A_WORKER = 4
_loading = Lock()  # a worker may start several tasks at once


class _Origin(NamedTuple):
    archive: str
    device: str | None
    fast: bool
    digest: str


class PortableEngine:
    """
    An `Engine` whose pickle holds only the archive's name. A process that receives it loads the
    model when it first needs it, and once, however many copies arrive. Make one with `load`.
    """

    def __init__(self, origin: _Origin, engine: Engine | None = None) -> None:
        self._origin, self._engine = origin, engine

    @classmethod
    def load(cls, archive: StrPath, device: str | None, fast: bool) -> "PortableEngine":
        """Opens a model at once. The parameters are those of `load_engine`."""
        engine, path = load_engine(archive, device, fast), local_archive(archive)
        # A worker may have another working directory. Other names mean the same everywhere.
        name = path.absolute() if Path(archive).expanduser().exists() else archive
        return cls(_Origin(str(name), device, fast, archive_digest(path)), engine)

    def __reduce__(self) -> tuple[Any, ...]:
        return PortableEngine, (self._origin,)

    @property
    def loaded(self) -> Engine:
        """The engine that does the work."""
        if self._engine is None:
            with _loading:
                self._engine = _load_once(self._origin)
        return self._engine

    @property
    def label_sets(self) -> dict[str, LabelSet]:
        return self.loaded.label_sets

    @property
    def default_labels(self) -> str | None:
        return self.loaded.default_labels

    @property
    def rules(self) -> InputRules:
        return self.loaded.rules

    @property
    def word_vectors(self) -> WordVectors | None:
        return self.loaded.word_vectors

    def label(self, examples: Sequence[Example]) -> list[Sentence]:
        return self.loaded.label(examples)


@lru_cache(maxsize=_MODELS_IN_A_WORKER)
def _load_once(origin: _Origin) -> Engine:
    if archive_digest(local_archive(origin.archive)) != origin.digest:
        raise UserError(
            f"{origin.archive}: this is not the model that the labeller was loaded from"
        )
    return load_engine(origin.archive, origin.device, origin.fast)
