"""Keeps a corpus on disk between passes, so that memory doesn't grow with it."""

import pickle
import tempfile
import weakref
import zlib
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    """
    Stores `items` in a temporary file at once, and can then be iterated any number of times.

    The file has no name, so nothing is left behind even if the process is killed.
    """

    def __init__(self, items: Iterable[T]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._sizes = []
        for item in items:
            try:
                self._sizes.append(self._file.write(zlib.compress(pickle.dumps(item), 1)))
                self._file.flush()  # or a forked worker might write the buffer again
            except OSError as error:
                error.filename = f"{tempfile.gettempdir()} (set TMPDIR to use another folder)"
                raise

    def __iter__(self) -> Iterator[T]:
        offset = 0
        for size in self._sizes:
            self._file.seek(offset)
            offset += size
            yield pickle.loads(zlib.decompress(self._file.read(size)))
