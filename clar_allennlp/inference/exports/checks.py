"""Decides whether an export can be trusted."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy

from clar_allennlp.inference.exports.layout import NotExportable

_TOLERANCE = 0.01  # rounding stays far below this, and a wrong graph far above
_MASKED = 1e6  # logits beyond this stand for minus infinity


@contextmanager
def exporting(what: str) -> Iterator[None]:
    """Turns any failure of the exporter or of its result into `NotExportable`."""
    try:
        yield
    except (NotExportable, OSError, MemoryError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:300]
        raise NotExportable(f"{what} has no working ONNX form ({cause})") from error


def check_close(name: str, exported: numpy.ndarray, expected: numpy.ndarray) -> None:
    """Raises `ValueError` unless an export's array is torch's, but for rounding."""
    sizes = numpy.abs(expected.astype(float))
    margin = _TOLERANCE * sizes[sizes < _MASKED].mean() if (sizes < _MASKED).any() else 0
    if exported.shape != expected.shape or not numpy.allclose(
        exported, expected, _TOLERANCE, max(margin, 1e-5)
    ):
        raise ValueError(f"its `{name}` differs from torch's")
