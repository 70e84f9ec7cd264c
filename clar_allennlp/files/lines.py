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

_NAME_THE_ENCODING = "name the file's encoding with --encoding (`encoding` in a config), such as"
UNDECODABLE = f"the text has bytes that can't be decoded; {_NAME_THE_ENCODING} cp1252"
_TOO_LONG = f"the line has more than {MAX_LINE_CHARACTERS:,} characters, which is the limit"


def read_lines(
    path: StrPath, encoding: str = "utf-8", *, as_written: bool = False, lenient: bool = False
) -> Iterator[tuple[int, str]]:
    """
    Yield (number from 1, text) for each line of a file, compressed or not; "-" is standard input.

    The text is without its line end or a byte order mark, and in NFC unless `as_written`.
    Bytes that can't be decoded are an error. With `lenient` they stay in their line, so that the
    caller can find them with `has_undecodable_bytes` and skip only that sentence.
    """
    number = 0
    with _open_text(path, encoding, "surrogateescape" if lenient else "strict") as file:
        try:
            for line in iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), ""):
                line = line.removesuffix("\n")
                if len(line) > MAX_LINE_CHARACTERS:
                    cause = _TOO_LONG
                    break
                if "\0" in line:
                    cause = f"the text has NUL characters, as UTF-16 read as {encoding} does; "
                    cause += f"{_NAME_THE_ENCODING} utf-16-le or utf-16-be"
                    break
                number += 1
                # Files joined with `cat` have a byte order mark in the middle too.
                line = line.removeprefix("\ufeff")
                yield number, line if as_written else normalize("NFC", line)
            else:
                return
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):  # it comes from a chunk of many lines
                number += error.object.count(b"\n", 0, error.start)
            cause = f"the text is not valid {encoding}; {_NAME_THE_ENCODING} cp1252 or utf-16"
        except Exception as error:  # each decompressor has an error class of its own
            cause = f"the file is damaged or cut short ({error})"
    raise CorpusError(path, number + 1, cause)


def has_undecodable_bytes(text: str) -> bool:
    """Say whether lines that were read with `lenient` hold bytes that could not be decoded."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


@contextmanager
def _open_text(path: StrPath, encoding: str, errors: str) -> Iterator[IO[str]]:
    with ExitStack() as stack:
        if path == "-":
            stream = sys.stdin.buffer
        else:
            named = stack.enter_context(Path(path).open("rb"))
            # Without a name, xopen goes by the content and cannot be misled by an extension.
            stream = stack.enter_context(open(named.fileno(), "rb", closefd=False))
        try:
            text = xopen(stream, "rt", threads=0, encoding=encoding, errors=errors)
        except LookupError:
            raise UserError(f"{encoding!r} is not a known text encoding") from None
        yield stack.enter_context(text)
