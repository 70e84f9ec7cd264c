"""
The cache's folder of exports.

An entry is a folder whose name is a hash of all that decides its content, so none can be stale.
It appears whole or not at all, and only the most recently used entries are kept.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Literal

from filelock import FileLock

from clar_allennlp.files import atomic_path, cache_directory
from clar_allennlp.files.scratch import clear_leftovers

Kind = Literal["encoder", "model", "linker"]

_KEPT: dict[Kind, int] = {"encoder": 4, "model": 32, "linker": 32}
_LIBRARIES = "allennlp", "numpy", "onnx", "onnxruntime", "tokenizers", "torch", "transformers"
_PACKAGE = Path(__file__).parents[2]
# An encoder's export is large, and outlives changes to the rest of the package.
_ENCODER_CODE = (
    *("compat/encoders.py", "compat/tracing.py", "modules/word_encoder.py"),
    *(f"inference/exports/{name}.py" for name in ("encoder", "int8", "layout")),
)


def entry_path(kind: Kind, *identity: object) -> Path:
    """Returns the place of the export that this code makes of the thing with that identity."""
    text = repr([identity, _software(kind == "encoder")])
    return _folder() / f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:32]}"


def _folder() -> Path:
    return cache_directory() / "onnx-exports"


@cache
def _software(for_encoder: bool) -> str:
    """Returns a hash of this package's code, and of the versions of the libraries."""
    files = [_PACKAGE / name for name in _ENCODER_CODE] if for_encoder else _PACKAGE.rglob("*.py")
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(file.read_bytes())
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # a build may go by another name
            digest.update(f"{library} {metadata.version(library)}".encode())
    return digest.hexdigest()


def mark_as_used(entry: Path) -> None:
    """Keeps an entry from being the next to go. A cache that can only be read is fine."""
    with suppress(OSError):
        os.utime(entry)


@contextmanager
def turn_to_make(entry: Path) -> Iterator[None]:
    """
    Waits for any other process that is making the entry, so that the work is done once.
    Raises `OSError` if the cache can't be written.
    """
    cache_directory().mkdir(parents=True, exist_ok=True, mode=0o700)
    _folder().mkdir(exist_ok=True)
    kind, _, name = entry.name.partition("-")
    with ExitStack() as stack:
        with suppress(NotImplementedError):  # some file systems have no locks
            # Lock files can't be removed safely, so entries share a few.
            stack.enter_context(FileLock(_folder() / f"{kind}.{name[0]}.lock"))
        yield


@contextmanager
def new_entry(entry: Path) -> Iterator[Path]:
    """Yields an empty folder that becomes the entry, in place of any damaged one."""
    with atomic_path(entry, replace_folder=True) as staged:
        staged.mkdir()
        yield staged
    for kind, kept in _KEPT.items():
        with suppress(OSError):  # another process may be removing them too
            entries = sorted(_folder().glob(f"{kind}-*"), key=lambda path: path.stat().st_mtime)
            for old in entries[:-kept]:
                shutil.rmtree(old)


def export_files() -> list[Path]:
    """Returns all the files of the cached exports."""
    return sorted(filter(Path.is_file, _folder().rglob("*")))


def clear_exports() -> None:
    """Removes all cached exports."""
    clear_leftovers(_folder())
    for kind in _KEPT:
        for entry in _folder().glob(f"{kind}-*"):
            shutil.rmtree(entry)
