"""Reading lines and writing whole files, for every format in the package."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any
from unicodedata import normalize

from xopen import xopen

from clar_allennlp.corpus.errors import CorpusError, StrPath, UserError
from clar_allennlp.corpus.limits import MAX_LINE_CHARACTERS

COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """
    Yield (number from 1, text) for each line of a file, compressed or not; "-" is standard input.

    The text is in NFC, without its line end or a byte order mark.
    """
    number = 0
    with _open_text(path, encoding) as file:
        try:
            for line in iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), ""):
                line = line.removesuffix("\n")
                if len(line) > MAX_LINE_CHARACTERS:
                    break
                number += 1
                # Files joined with `cat` have a byte order mark in the middle too.
                yield number, normalize("NFC", line.removeprefix("\ufeff"))
            else:
                return
            cause = f"the line has more than {MAX_LINE_CHARACTERS:,} characters, which is the limit"
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):  # it comes from a chunk of many lines
                number += error.object.count(b"\n", 0, error.start)
            cause = (
                f"the text is not valid {encoding}; name the file's encoding with --encoding "
                "(`encoding` in a config), such as cp1252 or utf-16"
            )
        except Exception as error:  # each decompressor has an error class of its own
            cause = f"the file is damaged or cut short ({error})"
    raise CorpusError(path, number + 1, cause)


@contextmanager
def _open_text(path: StrPath, encoding: str) -> Iterator[IO[str]]:
    with ExitStack() as stack:
        if path == "-":
            stream = sys.stdin.buffer
        else:
            named = stack.enter_context(Path(path).open("rb"))
            # Without a name, xopen goes by the content and cannot be misled by an extension.
            stream = stack.enter_context(open(named.fileno(), "rb", closefd=False))
        try:
            text = stack.enter_context(xopen(stream, "rt", threads=0, encoding=encoding))
        except LookupError:
            raise UserError(f"{encoding!r} is not a known text encoding") from None
        yield text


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
