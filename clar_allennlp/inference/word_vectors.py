"""A frozen encoder's vectors for words, whichever engine runs it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy

from clar_allennlp.text.pieces import Pieces, PieceSplitter

_Key = tuple[tuple[int, ...], tuple[int, ...]]


class WordVectors:
    """
    Gives each word of a sentence its vector. An engine supplies `encode`.

    # Parameters

    splitter : Splits words into the encoder's pieces.
    """

    def __init__(self, splitter: PieceSplitter) -> None:
        self.splitter = splitter
        self._remembered: dict[_Key, numpy.ndarray] | None = None

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[numpy.ndarray]:
        """Returns (words, width) for each sentence, which must have at least one word."""
        known = {} if self._remembered is None else self._remembered
        split = [self.splitter(words) for words in sentences]
        keys = [(tuple(ids), tuple(counts)) for ids, counts in split]
        new = {key: pieces for key, pieces in zip(keys, split, strict=True) if key not in known}
        if new:
            known.update(zip(new, self.encode(list(new.values())), strict=True))
        return [known[key] for key in keys]

    def encode(self, sentences: Sequence[Pieces]) -> list[numpy.ndarray]:
        """Runs the encoder, and returns (words, width) for each sentence."""
        raise NotImplementedError

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """In this block, a sentence that was labelled or encoded is not encoded again."""
        outer = self._remembered  # of a block around this one
        self._remembered = {} if outer is None else outer
        try:
            yield
        finally:
            self._remembered = outer
