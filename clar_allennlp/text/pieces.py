"""Splits words into a transformer's pieces, without the cost of importing AllenNLP."""

from collections.abc import Sequence
from typing import Any, NamedTuple

_REMEMBERED_WORDS = 200_000


class Pieces(NamedTuple):
    ids: list[int]  # without special tokens
    counts: list[int]  # for each word


class PieceSplitter:
    """Every word gets at least one piece: the unknown piece, where the tokenizer drops it."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._pieces: dict[str, list[int]] = {}

    def __call__(self, words: Sequence[str]) -> Pieces:
        if len(self._pieces) > _REMEMBERED_WORDS:
            self._pieces.clear()
        pieces = [self._pieces.get(word) or self._split(word) for word in words]
        return Pieces([piece for word in pieces for piece in word], [len(word) for word in pieces])

    def _split(self, word: str) -> list[int]:
        encoding = self._tokenizer.backend_tokenizer.encode(
            [word], is_pretokenized=True, add_special_tokens=False
        )
        self._pieces[word] = encoding.ids or [self._tokenizer.unk_token_id]
        return self._pieces[word]
