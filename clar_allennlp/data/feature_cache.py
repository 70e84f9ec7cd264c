"""Keeps a frozen encoder's word vectors on disk, for later epochs and later runs."""

import hashlib
import logging
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy

from clar_allennlp.files import cache_directory

logger = logging.getLogger(__name__)

_FORMAT_VERSION = 2
_TABLE = "CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, vectors BLOB, checksum INT)"
# SQLite's words for the faults that are not the file's, and that a new file would have too.
_FAULTS_OF_THE_DISK = ("locked", "is full", "I/O", "unable to open")


def cache_files() -> list[Path]:
    """Returns the cache's files and their journals, and nothing else that their folder holds."""
    return sorted(cache_directory().glob(f"features-{'?' * 32}.sqlite*"))


class FeatureCache:
    """
    Stores the word vectors of sentences, in one SQLite file for each encoder.

    Nothing stale can be served, because any change of the encoder leads to another file name, and
    a sentence is found by a hash of its pieces. Transactions make the file safe to share and to
    kill. Damage is only ever a miss: each entry has a checksum, and an unreadable file is started
    again. Where no file can be written, nothing is cached.

    # Parameters

    encoder_identity : A text that holds all that decides the encoder's output.
    """

    def __init__(self, encoder_identity: str) -> None:
        name = hashlib.sha256(f"{_FORMAT_VERSION} {encoder_identity}".encode()).hexdigest()[:32]
        self.path = cache_directory() / f"features-{name}.sqlite"
        self._database: sqlite3.Connection | None = None
        self._attempts_left = 2  # with the file as it is, and with a new one

    @staticmethod
    def key(piece_ids: list[int] | numpy.ndarray, piece_counts: list[int] | numpy.ndarray) -> bytes:
        """Names a sentence by its pieces, and by how many of them each word has."""
        numbers = numpy.concatenate([[len(piece_ids)], piece_ids, piece_counts]).astype("<i8")
        return hashlib.sha256(numbers.tobytes()).digest()

    def get(self, key: bytes) -> numpy.ndarray | None:
        """Returns the sentence's vectors, flattened and in half precision, or None for a miss."""
        query = "SELECT CAST(vectors AS BLOB), checksum FROM features WHERE key = ?"
        for vectors, checksum in self._execute(query, [(key,)]):
            if vectors is not None and _checksum(key, vectors) == checksum:
                return numpy.frombuffer(vectors, dtype="<f2").copy()
            self._execute("DELETE FROM features WHERE key = ?", [(key,)])
        return None

    def put(self, entries: dict[bytes, numpy.ndarray]) -> None:
        """Stores the vectors of each key's sentence, of the shape (words, width)."""
        stored = {key: vectors.astype("<f2").tobytes() for key, vectors in entries.items()}
        rows = [(key, vectors, _checksum(key, vectors)) for key, vectors in stored.items()]
        self._execute("INSERT OR IGNORE INTO features VALUES (?, ?, ?)", rows)

    def _execute(self, statement: str, rows: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Runs the statement for each row in one transaction, and returns all that it selects."""
        while self._attempts_left:
            try:
                with self._connect() as database:
                    return [found for row in rows for found in database.execute(statement, row)]
            # SQLite's message about a damaged table can quote bytes that are no text.
            except (sqlite3.DatabaseError, OSError, UnicodeError) as error:
                self._give_up_the_file(error)
        return []

    def _connect(self) -> sqlite3.Connection:
        if self._database is None:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._database = sqlite3.connect(self.path, timeout=600)
            self._database.execute(_TABLE)
        return self._database

    def _give_up_the_file(self, error: Exception) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None
        self._attempts_left -= 1
        if isinstance(error, OSError) or any(words in str(error) for words in _FAULTS_OF_THE_DISK):
            self._attempts_left = 0
        if not self._attempts_left:
            logger.warning("Going on without the feature cache %s: %s", self.path, error)
            return
        logger.warning("Starting the feature cache %s again: %s", self.path, error)
        with suppress(OSError):
            self.path.unlink()


def _checksum(key: bytes, vectors: bytes) -> int:
    """It covers the key too, since a damaged index could lead to another sentence's entry."""
    return zlib.crc32(vectors, zlib.crc32(key))
