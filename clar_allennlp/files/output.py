"""Writes a file whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from clar_allennlp.files.errors import StrPath, UserError

COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}


@contextmanager
def atomic_output(
    path: StrPath, mode: str = "w", inputs: Iterable[StrPath | None] = ()
) -> Iterator[IO[Any]]:
    """
    Open a file that appears at `path` only once the block ends well. Its folder is created.

    Mode "w" writes UTF-8, compressed if the extension says so; "wb" writes bytes as they are.
    A `path` that is one of `inputs` is refused. "-" is standard output.
    """
    if path == "-":
        yield sys.stdout.buffer if "b" in mode else sys.stdout
        return
    target = Path(path)
    compression = COMPRESSIONS.get(target.suffix.lower())
    if target.exists() and not target.is_file():  # a pipe or /dev/null must not be replaced
        with _open_output(target, mode, compression) as file:
            yield file
        return
    _refuse_inputs(target, inputs)
    target = target.resolve()  # write through a symbolic link
    target.parent.mkdir(parents=True, exist_ok=True)
    # Not from `tempfile`, whose files only their owner can read.
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(8)}.tmp")
    try:
        with _open_output(temporary, mode, compression) as file:
            yield file
        with temporary.open("ab") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        if error.filename == str(temporary):
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def _open_output(path: Path, mode: str, compression: str | None) -> IO[Any]:
    if "b" in mode:
        return path.open("wb")
    return xopen(path, "wt", threads=0, newline="\n", format=compression)


def _refuse_inputs(target: Path, inputs: Iterable[StrPath | None]) -> None:
    for source in filter(None, inputs):
        other = Path("/dev/stdin" if source == "-" else source)
        # An input folder is a run's. A page about it may be written there again.
        files = other.rglob("*") if other.is_dir() and target.suffix != ".html" else [other]
        if target.exists() and any(file.exists() and target.samefile(file) for file in files):
            raise UserError(f"{target}: the output would replace its own input; name another file")
