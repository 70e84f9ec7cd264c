"""Splits words into a transformer's pieces."""

from typing import Optional

from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList

from clar_allennlp.compat.encoders import encoder_source, load_tokenizer

_REMEMBERED_WORDS = 200_000


@TokenIndexer.register("word_pieces")
class WordPieceIndexer(TokenIndexer):
    """
    Gives a sentence's pieces, without special tokens, and how many belong to each word.

    Every word gets at least one piece: the unknown piece, where the tokenizer drops it.
    """

    def __init__(self, model_name: str, serialization_dir: Optional[str] = None) -> None:
        super().__init__()
        self._source = encoder_source(model_name, serialization_dir)
        # Loading waits, so that a missing corpus is reported first. An archive's own copy can't
        # wait: its folder is about to be deleted.
        self._tokenizer = None if self._source == model_name else load_tokenizer(self._source)
        self._pieces: dict[str, list[int]] = {}

    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        """The tokenizer brings its own vocabulary."""

    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        return self.split([token.text for token in tokens])

    def split(self, words: list[str]) -> IndexedTokenList:
        if len(self._pieces) > _REMEMBERED_WORDS:
            self._pieces.clear()
        pieces = [self._pieces.get(word) or self._split_word(word) for word in words]
        return {
            "piece_ids": [piece for word in pieces for piece in word],
            "piece_counts": [len(word) for word in pieces],
            "mask": [True] * len(words),
        }

    def _split_word(self, word: str) -> list[int]:
        if self._tokenizer is None:
            self._tokenizer = load_tokenizer(self._source)
        encoding = self._tokenizer.backend_tokenizer.encode(
            [word], is_pretokenized=True, add_special_tokens=False
        )
        self._pieces[word] = encoding.ids or [self._tokenizer.unk_token_id]
        return self._pieces[word]

    def get_empty_token_list(self) -> IndexedTokenList:
        return self.split([])
