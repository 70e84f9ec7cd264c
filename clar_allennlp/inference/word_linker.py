"""Links the words of two sentences that translate each other, by a multilingual encoder."""

from collections.abc import Sequence

import numpy

from clar_allennlp.alignment.assignment import assign
from clar_allennlp.alignment.pair import Link, SentencePair
from clar_allennlp.decoding.probabilities import softmax
from clar_allennlp.inference.loading import load_word_vectors
from clar_allennlp.inference.word_vectors import WordVectors

DEFAULT_ENCODER = "google-bert/bert-base-multilingual-cased"

# Much of a vector only says which language and sentence it is from. Taking off all of the mean
# would leave nothing of a one-word sentence.
_CENTRING = 0.7
_TEMPERATURE = 0.05
_MIN_PROBABILITY = 0.32
_MIN_BETWEEN_PREDICATES = 0.12  # that both are predicates is evidence too; one to one only


class WordLinker:
    """
    Each word spreads its probability over the other sentence, by the cosine of their vectors. Two
    words are linked if the geometric mean of both directions is high (after Dou and Neubig, 2021).
    """

    def __init__(self, vectors: WordVectors) -> None:
        self.vectors = vectors

    @classmethod
    def load(
        cls, name: str = DEFAULT_ENCODER, layers: int | None = None, device: str | None = None
    ) -> "WordLinker":
        """Opens a Hugging Face encoder. The parameters are those of `load_word_vectors`."""
        return cls(load_word_vectors(name, layers, device))

    def link(self, pairs: Sequence[SentencePair]) -> list[SentencePair]:
        """Returns the pairs again, with links."""
        whole = [pair for pair in pairs if pair.source.words and pair.target.words]
        vectors = iter(self.vectors([side.words for pair in whole for side in pair[:2]]))
        return [
            pair._replace(links=_links(pair, _probabilities(next(vectors), next(vectors))))
            if pair.source.words and pair.target.words
            else pair._replace(links=[])
            for pair in pairs
        ]


def _probabilities(*sides: numpy.ndarray) -> numpy.ndarray:
    centred = (words - _CENTRING * words.mean(0) for words in sides)
    source, target = (words / numpy.linalg.norm(words, axis=1)[:, None] for words in centred)
    logits = source @ target.T / _TEMPERATURE
    return numpy.sqrt(softmax(logits, 0) * softmax(logits, 1))


def _links(pair: SentencePair, probabilities: numpy.ndarray) -> list[Link]:
    links = {(i, j) for i, j in numpy.argwhere(probabilities > _MIN_PROBABILITY).tolist()}
    sources, targets = ([frame.predicate for frame in side.frames] for side in pair[:2])
    for i, j in assign(probabilities[numpy.ix_(sources, targets)], _MIN_BETWEEN_PREDICATES):
        links.add((sources[i], targets[j]))
    return sorted(links)
