"""Links the words of two sentences that translate each other, by a multilingual encoder."""

from collections.abc import Sequence

import numpy

from clar_allennlp.alignment.mismatches import PairLikeness, compare_with_neighbours
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.word_links import link_words, word_cosines
from clar_allennlp.inference.loading import load_word_vectors
from clar_allennlp.inference.word_vectors import WordVectors

DEFAULT_ENCODER = "google-bert/bert-base-multilingual-cased"  # it links a little better than XLM-R


class WordLinker:
    """
    Runs an encoder over sentence pairs, and links their words as `alignment.word_links` describes.

    # Parameters

    vectors : `WordVectors`
        The encoder. It may be a labeller's own, so that each sentence is encoded only once.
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
        """Returns the pairs again with links, taking each of them for a translation."""
        linked = []
        for pair, source, target in zip(pairs, *self._encode(pairs), strict=True):
            has_words = len(source) and len(target)
            links = link_words(pair, word_cosines(source, target)) if has_words else []
            linked.append(pair._replace(links=links))
        return linked

    def rate(self, pairs: Sequence[SentencePair]) -> list[PairLikeness]:
        """Rates how well each pair translates, against its neighbours among `pairs`."""
        return compare_with_neighbours(*self._encode(pairs))

    def _encode(self, pairs: Sequence[SentencePair]) -> list[list[numpy.ndarray]]:
        """Gives the sources' vectors and the targets'. A sentence without words has no rows."""
        sentences = [side.words for pair in pairs for side in pair[:2]]
        encoded = iter(self.vectors([words for words in sentences if words]))
        vectors = [next(encoded) if words else numpy.empty((0, 0)) for words in sentences]
        return [vectors[0::2], vectors[1::2]]
