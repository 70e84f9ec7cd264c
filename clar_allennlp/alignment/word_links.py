"""
Links the words of two sentences by their vectors from a multilingual encoder.

Each word spreads a softmax over the other sentence's words, by the cosines of their vectors. Two
words are linked if the geometric mean of both directions is high, after Dou and Neubig (2021).
The constants serve both mBERT and XLM-R at 8 layers; docs/results.md has the measurements.
"""

import numpy
from scipy.ndimage import gaussian_filter
from scipy.special import softmax

from clar_allennlp.alignment.frame_pairs import assign
from clar_allennlp.alignment.pair import Link, SentencePair

# Much of a vector only says which language and sentence it is from. Taking off all of the mean
# would leave nothing of a one-word sentence.
_CENTRING = 0.9
_TEMPERATURE = 0.05
# Phrases stay together in translation, so likely links nearby raise two words' cosine.
_NEARBY_WORDS, _NEARBY_WEIGHT = 1.5, 0.5
_MIN_PROBABILITY = 0.36
_MIN_BETWEEN_PREDICATES = 0.12  # that both are predicates is evidence too; one to one only


def word_cosines(source: numpy.ndarray, target: numpy.ndarray) -> numpy.ndarray:
    """
    Compares each word of a sentence with each word of another.

    # Parameters

    source, target : `numpy.ndarray`
        The vectors of the two sentences, each of shape (words, width) with at least one word.

    # Returns

    Cosines of shape (source words, target words).
    """
    words = numpy.concatenate([side - _CENTRING * side.mean(0) for side in (source, target)])
    # A few of XLM-R's dimensions vary far more than the others, and would decide every cosine.
    spreads = numpy.sqrt(numpy.square(words).mean(0))
    words /= numpy.maximum(spreads, numpy.median(spreads) + 1e-12)
    words /= numpy.linalg.norm(words, axis=1, keepdims=True) + 1e-12
    return words[: len(source)] @ words[len(source) :].T


def link_words(pair: SentencePair, cosines: numpy.ndarray) -> list[Link]:
    """Gives the sorted links of a sentence pair, from its `word_cosines` and its predicates."""
    first_guess = _probabilities(cosines)
    nearby = gaussian_filter(first_guess, _NEARBY_WORDS, mode="constant")
    nearby -= first_guess / (2 * numpy.pi * _NEARBY_WORDS**2)  # a cell's own part of the blur
    probabilities = _probabilities(cosines + _NEARBY_WEIGHT * nearby)
    links = {(i, j) for i, j in numpy.argwhere(probabilities > _MIN_PROBABILITY).tolist()}
    sources, targets = ([frame.predicate for frame in side.frames] for side in pair[:2])
    for i, j in assign(probabilities[numpy.ix_(sources, targets)], _MIN_BETWEEN_PREDICATES):
        links.add((sources[i], targets[j]))
    return sorted(links)


def likeness(cosines: numpy.ndarray) -> float:
    """
    Rates how well two sentences translate each other, from their `word_cosines`.

    It is the sum of the cosines, weighted by the probability of a link, for each word of a sentence
    of their mean length. Unrelated sentences get about 0.13, and translations 0.3 to 0.6.
    """
    return float((_probabilities(cosines) * cosines).sum() / numpy.sqrt(cosines.size))


def _probabilities(cosines: numpy.ndarray) -> numpy.ndarray:
    logits = cosines / _TEMPERATURE
    return numpy.sqrt(softmax(logits, 0) * softmax(logits, 1))
