"""Turns logits into probabilities. Importing SciPy for this would slow every start."""

import numpy


def softmax(logits: numpy.ndarray, axis: int = -1) -> numpy.ndarray:
    """Returns an array of the same shape that sums to 1 along `axis`."""
    weights = numpy.exp(logits - logits.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)
