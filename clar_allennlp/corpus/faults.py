"""What the readers do about a fault in one sentence: stop, skip it, or do without its tree."""

import logging
from collections.abc import Callable

from clar_allennlp.files import CorpusError, StrPath

logger = logging.getLogger(__name__)

# It is told of each bad sentence or line. If it returns, the reader goes on with the next one.
ErrorHandler = Callable[[CorpusError], None]


def report(error: CorpusError, on_error: ErrorHandler | None) -> None:
    """Hand the error to the caller's handler, or raise it where there is none."""
    if on_error is None:
        raise error from None
    on_error(error)


def warn_of_cycle(path: StrPath, line: int, cause: str) -> None:
    """Log that the sentence at this line is used without its tree."""
    logger.warning("%s; the sentence is read without that tree", CorpusError(path, line, cause))
