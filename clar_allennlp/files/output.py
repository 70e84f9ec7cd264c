"""Writes a file or a folder whole or not at all."""

import errno
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from clar_allennlp.files.errors import StrPath, UserError
from clar_allennlp.files.scratch import scratch_folder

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
    refuse_inputs(target, inputs)
    with atomic_path(path) as staged, _open_output(staged, mode, compression) as file:
        yield file


@contextmanager
def atomic_path(path: StrPath, replace_folder: bool = False) -> Iterator[Path]:
    """
    Yields a free path at which to make a file or a folder. That moves to `path` only once the
    block ends well, so that neither a kill nor a full disk leaves half of it there.

    # Parameters

    path : The final place. Its parent folder is created, and a file there is replaced.
    replace_folder : Whether a folder at `path` is replaced too, with all that it holds. Otherwise
        one that isn't empty stays, and the end of the block raises `FileExistsError`.
    """
    target = Path(path).resolve()  # write through a symbolic link
    target.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            staged = stack.enter_context(scratch_folder(target.parent)) / target.name
        except OSError as error:
            error.filename = str(path)
            raise
        try:
            yield staged
            _flush(staged)
            _move(staged, target, replace_folder)
        except OSError as error:
            if error.filename == str(staged):
                error.filename, error.filename2 = str(path), None
            raise


def _flush(staged: Path) -> None:
    """Without this, a power cut could keep the new name and lose the content."""
    for file in filter(Path.is_file, [staged, *staged.rglob("*")]):
        with file.open("r+b" if os.name == "nt" else "rb") as written:
            os.fsync(written.fileno())


def _move(staged: Path, target: Path, replace_folder: bool) -> None:
    if target.exists() and target.is_dir() == staged.is_dir():
        shutil.copymode(target, staged)
        if replace_folder and target.is_dir():
            target.rename(staged.parent / f"old-{target.name[:40]}")
    try:
        staged.replace(target)
    except OSError as error:
        if error.errno != errno.ENOTEMPTY:
            raise
        raise FileExistsError(errno.EEXIST, "the folder is not empty", str(staged)) from None


def _open_output(path: Path, mode: str, compression: str | None) -> IO[Any]:
    if "b" in mode:
        return path.open("wb")
    return xopen(path, "wt", threads=0, newline="\n", format=compression)


def refuse_inputs(target: Path, inputs: Iterable[StrPath | None]) -> None:
    """Raises UserError if `target` is one of `inputs`, or a file in a folder among them."""
    for source in filter(None, inputs):
        other = Path("/dev/stdin" if source == "-" else source)
        # An input folder is a run's. A page about it may be written there again.
        files = other.rglob("*") if other.is_dir() and target.suffix != ".html" else [other]
        if target.exists() and any(file.exists() and target.samefile(file) for file in files):
            raise UserError(f"{target}: the output would replace its own input; name another file")
