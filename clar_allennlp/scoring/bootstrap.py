"""The paired bootstrap over sentences (Koehn, 2004; Berg-Kirkpatrick et al., 2012)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy

RESAMPLES = 2_000


@dataclass
class Difference:
    """
    How far one system's F1 is above another's, and how sure that is.

    # Parameters

    value : The difference on the whole test set.
    low, high : The ends of its 95% interval.
    p : The two-sided probability of so large a difference between equally good systems.
    """

    value: float
    low: float
    high: float
    p: float


def resampled_f1(counts: numpy.ndarray, seed: int) -> numpy.ndarray:
    """
    Compute a system's F1 on many test sets, each drawn from the real one with replacement.

    # Parameters

    counts : Shape (sentences, 3): each sentence's correct, predicted and gold items.
    seed : One seed draws the same sentences for every system, which is what pairs them.

    # Returns

    The F1 on each drawn set, of shape (`RESAMPLES`,).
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
    """Judge the `observed` difference in F1 by the same difference on each resampled set."""
    # Shifted to zero, the resampled differences show what chance alone would give.
    as_large = numpy.count_nonzero(numpy.abs(resampled - observed) >= abs(observed))
    low, high = numpy.quantile(resampled, [0.025, 0.975])
    return Difference(observed, low, high, (int(as_large) + 1) / (len(resampled) + 1))
