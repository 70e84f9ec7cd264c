"""Splits words into a transformer's pieces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

_REMEMBERED_WORDS = 200_000


class Pieces(NamedTuple):
    """A sentence as a transformer reads it."""

    ids: list[int]  # of all its pieces, without special tokens
    counts: list[int]  # how many of them belong to each word


class PieceSplitter:
    """
    Gives every word at least one piece.

    # Parameters

    tokenizer : A `tokenizers.Tokenizer` that neither pads nor truncates.
    unknown_id : The piece for a word that the tokenizer drops whole.
    """

    def __init__(self, tokenizer: Any, unknown_id: int) -> None:
        self._tokenizer = tokenizer
        self._unknown_id = unknown_id
        self._pieces: dict[str, list[int]] = {}

    def __call__(self, words: Sequence[str]) -> Pieces:
        """Returns the pieces of one sentence."""
        if len(self._pieces) > _REMEMBERED_WORDS:
            self._pieces.clear()
        pieces = [self._pieces.get(word) or self._split(word) for word in words]
        return Pieces([piece for word in pieces for piece in word], [len(word) for word in pieces])

    def _split(self, word: str) -> list[int]:
        encoding = self._tokenizer.encode([word], is_pretokenized=True, add_special_tokens=False)
        self._pieces[word] = pieces = encoding.ids or [self._unknown_id]
        return pieces
