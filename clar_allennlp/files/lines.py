"""Reads the lines of a text file, for every format in the package."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO
from unicodedata import normalize

from xopen import xopen

from clar_allennlp.files.errors import CorpusError, StrPath, UserError
from clar_allennlp.files.limits import MAX_LINE_CHARACTERS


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
