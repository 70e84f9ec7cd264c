"""The paired bootstrap over sentences (Koehn, 2004; Berg-Kirkpatrick et al., 2012)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy

RESAMPLES = 2_000


@dataclass
class Difference:
    value: float
    low: float  # of the 95% interval
    high: float
    p: float


def resampled_f1(counts: numpy.ndarray, seed: int) -> numpy.ndarray:
    """
    (sentences, 3) of correct, predicted and gold -> (RESAMPLES,)

    One seed draws the same sentences for every system, which is what pairs them.
    """
    correct, predicted, gold = (_draws(len(counts), seed) @ counts.astype(numpy.float32)).T
    return 2 * correct.astype(float) / numpy.maximum(predicted + gold, 1)


@lru_cache(maxsize=8)
def _draws(sentences: int, seed: int) -> numpy.ndarray:
    """How often each resample holds each sentence."""
    generator = numpy.random.default_rng(seed)
    shares = numpy.full(sentences, 1 / sentences)
    return generator.multinomial(sentences, shares, RESAMPLES).astype(numpy.float32)


def difference(observed: float, resampled: numpy.ndarray) -> Difference:
    """Two-sided. Shifted to zero, the resampled differences stand for there being none."""
    as_large = numpy.count_nonzero(numpy.abs(resampled - observed) >= abs(observed))
    low, high = numpy.quantile(resampled, [0.025, 0.975])
    return Difference(observed, low, high, (int(as_large) + 1) / (len(resampled) + 1))
