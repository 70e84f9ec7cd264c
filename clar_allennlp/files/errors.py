"""Errors that the user can mend. The `clar` command prints them as one line."""

from os import PathLike

from clar_allennlp.compat.errors import UserError

__all__ = ["CorpusError", "StrPath", "UserError"]

StrPath = str | PathLike[str]


class CorpusError(UserError):
    """A fault in a file. `line` counts from 1, and is None where the whole file is at fault."""

    def __init__(self, path: StrPath, line: int | None, cause: str) -> None:
        self.path = "<stdin>" if path == "-" else str(path)
        self.line = line
        self.cause = cause
        # Pickle calls the constructor with these, as when a loader's worker process fails.
        super().__init__(self.path, line, cause)

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"
