"""Links the words of two sentences that translate each other, by a multilingual encoder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy
import torch
from torch.nn.functional import normalize

from clar_allennlp.alignment.assignment import assign
from clar_allennlp.alignment.pair import Link, SentencePair
from clar_allennlp.files import UserError
from clar_allennlp.modules.word_encoder import WordEncoder
from clar_allennlp.text.pieces import Pieces, PieceSplitter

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

    def __init__(self, encoder: WordEncoder) -> None:
        self._encoder = encoder
        self._splitter = PieceSplitter(encoder.tokenizer)
        self._known: dict[str, torch.Tensor] = {}

    @classmethod
    def load(cls, name: str = DEFAULT_ENCODER, layers: int | None = None) -> "WordLinker":
        """A GPU is used where there is one."""
        try:
            encoder = WordEncoder(name, layers)
        except ValueError as error:
            raise UserError(str(error)) from None
        return cls(encoder.cuda() if torch.cuda.is_available() else encoder)

    @contextmanager
    def listening(self) -> Iterator[None]:
        """In this block, what a labeller has run through the encoder is not run again."""

        def remember(_: Any, given: tuple[Sequence[Pieces]], vectors: list[torch.Tensor]) -> None:
            self._known.update(zip(map(repr, given[0]), vectors, strict=True))

        hook = self._encoder.register_forward_hook(remember)
        try:
            yield
        finally:
            hook.remove()
            self._known.clear()

    @torch.no_grad()
    def link(self, pairs: Sequence[SentencePair]) -> list[SentencePair]:
        """The pairs again, with links."""
        split = [[self._splitter(side.words) for side in pair[:2]] for pair in pairs]
        new = {repr(p): p for both in split for p in both if p.ids and repr(p) not in self._known}
        encoded = self._encoder(list(new.values())) if new else []
        vectors = self._known | dict(zip(new, encoded, strict=True))
        linked = []
        for pair, both in zip(pairs, split, strict=True):
            sides = [vectors[repr(pieces)] for pieces in both if pieces.ids]
            links = _links(pair, _probabilities(*sides)) if len(sides) == 2 else []
            linked.append(pair._replace(links=links))
        return linked


def _probabilities(*sides: torch.Tensor) -> numpy.ndarray:
    source, target = (normalize(words - _CENTRING * words.mean(0)) for words in sides)
    logits = source @ target.T / _TEMPERATURE
    return (logits.softmax(0) * logits.softmax(1)).sqrt().cpu().numpy()


def _links(pair: SentencePair, probabilities: numpy.ndarray) -> list[Link]:
    links = {(i, j) for i, j in numpy.argwhere(probabilities > _MIN_PROBABILITY).tolist()}
    sources, targets = ([frame.predicate for frame in side.frames] for side in pair[:2])
    for i, j in assign(probabilities[numpy.ix_(sources, targets)], _MIN_BETWEEN_PREDICATES):
        links.add((sources[i], targets[j]))
    return sorted(links)
