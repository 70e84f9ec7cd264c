"""Remembers the digests of large files, so that they are not read anew at each start."""

import hashlib
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from clar_allennlp.files.cache import cache_directory
from clar_allennlp.files.fingerprints import file_digest
from clar_allennlp.files.output import atomic_output

_WORTH_REMEMBERING = 32 << 20  # bytes
_CLOCK_STEP = 2  # seconds, on the coarsest file systems
_DIGEST_LENGTH = 64


def files_identity(files: Iterable[Path]) -> str | None:
    """
    Returns a text that changes whenever one of the files does, without reading them.

    It includes the time of each file's last change, which no program can set back. The answer is
    None if that was a moment ago, since another change might then leave the same time.
    """
    states = [(file.name, file.stat()) for file in sorted(files)]
    if any(abs(time.time() - state.st_ctime) < _CLOCK_STEP for _, state in states):
        return None
    return repr([(name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in states])


def folder_identity(folder: Path) -> str | None:
    """Returns the `files_identity` of the files directly in a folder."""
    return files_identity(filter(Path.is_file, folder.iterdir()))


def remembered_digest(identity: str | None, size: int, compute: Callable[[], str]) -> str:
    """
    Returns `compute()`, which is a SHA-256 in hexadecimal, from the cache if it is there.

    # Parameters

    identity : Stands for all that decides the digest. With None, nothing is remembered.
    size : How many bytes `compute` reads. Small digests are not worth a file.
    """
    if identity is None or size < _WORTH_REMEMBERING:
        return compute()
    note = cache_directory() / f"digest-{hashlib.sha256(identity.encode()).hexdigest()[:32]}.txt"
    with suppress(OSError, ValueError):
        if len(digest := bytes.fromhex(note.read_text("ascii")).hex()) == _DIGEST_LENGTH:
            return digest
    digest = compute()
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with atomic_output(note) as file:
            file.write(digest)
    return digest


def quick_digest(file: Path) -> str:
    """Returns a file's SHA-256. A large file is read again only once it has changed."""
    identity = files_identity([file])
    return remembered_digest(identity, file.stat().st_size, partial(file_digest, file))


def digest_files() -> list[Path]:
    """Returns the cache's files that hold remembered digests."""
    return sorted(cache_directory().glob(f"digest-{'?' * 32}.txt"))
