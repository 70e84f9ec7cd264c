"""Keeps a frozen encoder's word vectors on disk, for later epochs and later runs."""

import hashlib
import sqlite3
from pathlib import Path

import numpy

from clar_allennlp.files import cache_directory

_FORMAT_VERSION = 1


def cache_files() -> list[Path]:
    """With their journals. The folder may be one that the user also keeps other things in."""
    return sorted(cache_directory().glob(f"features-{'?' * 32}.sqlite*"))


class FeatureCache:
    """
    One SQLite file for each encoder, named by a hash of all that decides its output. Within it,
    a sentence is found by a hash of its pieces. Nothing stale can be served, because any change
    leads to another name. Transactions make it safe to share and to kill.
    """

    def __init__(self, encoder_identity: str) -> None:
        name = hashlib.sha256(f"{_FORMAT_VERSION} {encoder_identity}".encode()).hexdigest()[:32]
        self.path = cache_directory() / f"features-{name}.sqlite"
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._database = sqlite3.connect(self.path, timeout=600)
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, vectors BLOB NOT NULL)"
        )

    @staticmethod
    def key(piece_ids: numpy.ndarray, piece_counts: numpy.ndarray) -> bytes:
        """Names a sentence by its pieces, and by how many of them each word has."""
        numbers = numpy.concatenate([[len(piece_ids)], piece_ids, piece_counts]).astype("<i8")
        return hashlib.sha256(numbers.tobytes()).digest()

    def get(self, key: bytes) -> numpy.ndarray | None:
        """The sentence's vectors, flattened, in half precision."""
        rows = self._database.execute("SELECT vectors FROM features WHERE key = ?", (key,))
        row = rows.fetchone()
        return None if row is None else numpy.frombuffer(row[0], dtype="<f2").copy()

    def put(self, entries: dict[bytes, numpy.ndarray]) -> None:
        rows = [(key, vectors.astype("<f2").tobytes()) for key, vectors in entries.items()]
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO features VALUES (?, ?)", rows)
