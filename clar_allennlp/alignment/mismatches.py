"""
Finds the sentence pairs of a parallel text that are no translations.

There are two kinds of evidence. The lengths of the sentences cost nothing to read, but show only a
stretch in which one side is shifted. An encoder's vectors show single pairs too, and any stretch.
docs/results.md has the measurements behind the constants.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy

from clar_allennlp.alignment.word_links import likeness, word_cosines

_LARGEST_SHIFT = 10  # in sentences, either way
_LENGTH_SPREAD = 0.15  # of the logarithm of a translation's length ratio
_SHORTEST = 0.2  # of the mean length, added to each, since short sentences' ratios vary most
_LENGTH_EVIDENCE = 6  # in nats, beyond what a file of that size gives by chance
_SHIFTED_MISFIT = 0.45  # a shift must bring a stretch's misfit down to this share

_NARROWEST_ENCODER = 256  # in fewer dimensions, chance cosines are as high as a translation's
_SURE_LIKENESS = 0.33  # such a pair stays, even among neighbours that say nearly the same
_SHARE_OF_GOOD_LEAD = 0.27  # a translation leads by at least this much of the upper quartile's lead
_LEAST_LEAD = 0.045  # and by at least this, in case most of the text is unrelated


class PairRange(NamedTuple):
    """Sentence pairs in a row that are out of step. They count from 0, and `end` is excluded."""

    start: int
    end: int


def shifted_stretches(source: numpy.ndarray, target: numpy.ndarray) -> list[PairRange]:
    """
    Finds where the lengths of the sentences fit far better once one side is shifted.

    A translation's length is close to a fixed multiple of its source's (Gale and Church, 1993). A
    pair's misfit is the negative log likelihood of its ratio, under a heavy-tailed distribution.

    # Parameters

    source, target : `numpy.ndarray`
        The length of each sentence in any unit, such as characters. They may differ in number.

    # Returns

    The stretches, in order and without overlaps.
    """
    size = min(len(source), len(target))
    source, target = (numpy.log(side / (side.mean() or 1) + _SHORTEST) for side in (source, target))

    def misfits(shift: int) -> numpy.ndarray:
        """Goes by Student's t with four degrees of freedom, so that one odd pair counts little."""
        partners = target[(numpy.arange(size) + shift).clip(0, len(target) - 1)]
        return 2.5 * numpy.log1p(((partners - source[:size]) / _LENGTH_SPREAD) ** 2 / 4)

    given, found = misfits(0), []
    for shift in range(-_LARGEST_SHIFT, _LARGEST_SHIFT + 1):
        shifted = misfits(shift)
        for stretch in _rises(given - shifted, math.log(size) + _LENGTH_EVIDENCE):
            # Of many wrong shifts, one fits a little better than another by chance.
            before, after = given[slice(*stretch)].sum(), shifted[slice(*stretch)].sum()
            if after < _SHIFTED_MISFIT * before:
                found.append((before - after, stretch))
    # Several shifts may claim the same pairs, and the one that gains most says best where they are.
    taken, stretches = numpy.zeros(size, dtype=bool), []
    for _, stretch in sorted(found, reverse=True):
        if not taken[slice(*stretch)].any():
            taken[slice(*stretch)] = True
            stretches.append(stretch)
    return sorted(stretches)


class PairLikeness(NamedTuple):
    """How alike a pair's sentences are, on the scale of `likeness`. Both are NaN if unknown."""

    own: float
    lead: float  # over the mean likeness of each sentence to the neighbours of its partner


def compare_with_neighbours(
    sources: Sequence[numpy.ndarray], targets: Sequence[numpy.ndarray]
) -> list[PairLikeness]:
    """
    Rates each sentence pair of a run, against the pairs that a shift by one would make.

    Likeness depends on the languages, the topic and the encoder. The neighbours share all those.

    # Parameters

    sources, targets : `Sequence[numpy.ndarray]`
        The vectors of each sentence, of shape (words, width). A sentence may have no words.

    # Returns

    Each pair's likeness. It is unknown if a side has no words, or the encoder is too narrow.
    """

    @cache
    def rate(i: int, j: int) -> float:
        if min(i, j) < 0 or max(i, j) >= len(sources) or not (len(sources[i]) and len(targets[j])):
            return math.nan
        if sources[i].shape[1] < _NARROWEST_ENCODER:
            return math.nan
        return likeness(word_cosines(sources[i], targets[j]))

    results = []
    for i in range(len(sources)):
        crossed = [rate(i, i - 1), rate(i, i + 1), rate(i - 1, i), rate(i + 1, i)]
        known = [value for value in crossed if not math.isnan(value)]
        unrelated = fmean(known) if known else _by_chance(len(sources[i]), len(targets[i]))
        results.append(PairLikeness(rate(i, i), rate(i, i) - unrelated))
    return results


def _by_chance(source_words: int, target_words: int) -> float:
    """Estimates the likeness of unrelated sentences, for a pair that has no neighbours."""
    return max(0.6 / max(source_words * target_words, 1) ** 0.25, 0.15)  # more for short ones


def unlike_pairs(likenesses: numpy.ndarray) -> tuple[numpy.ndarray, list[PairRange]]:
    """
    Finds the pairs that lead their neighbours by far less than the text's good pairs do.

    # Parameters

    likenesses : `numpy.ndarray`
        Shape (pairs, 2): the `PairLikeness` of every pair of the text.

    # Returns

    A flag for each pair that is no translation, and the stretches in which they are more in a row
    than a text with one stray pair in ten would have by chance.
    """
    own, leads = likenesses.T
    known = ~numpy.isnan(own)
    good_lead = numpy.quantile(leads[known], 0.75) if known.any() else 0
    unlike = (own < _SURE_LIKENESS) & (leads < max(_SHARE_OF_GOOD_LEAD * good_lead, _LEAST_LEAD))
    evidence = numpy.where(unlike, 1, -2) * known  # a stretch outlasts a few pairs that pass
    return unlike, list(_rises(evidence, math.ceil(math.log10(len(own))) + 2))


def _rises(evidence: numpy.ndarray, enough: float) -> Iterator[PairRange]:
    """
    Yields the stretches over which `evidence` adds up to `enough`: Page's CUSUM test.

    The running sum is held between 0 and `enough`. A stretch starts where the sum last left 0, and
    ends where it was last at the top before it fell back to 0.
    """
    sums = numpy.append(0, evidence.cumsum())
    if (sums - numpy.minimum.accumulate(sums)).max() < enough:  # the usual case, without a loop
        return
    level, start, end = 0.0, 0, 0
    for count, step in enumerate([*evidence.tolist(), -math.inf], 1):
        level = min(level + step, enough)
        if level == enough:
            end = count
        elif level <= 0:
            if end > start:
                yield PairRange(start, end)
            level, start = 0.0, count
