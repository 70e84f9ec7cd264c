"""Indexes words by a transformer's pieces."""

from typing import Optional

from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList

from clar_allennlp.compat.encoders import encoder_source, load_tokenizer
from clar_allennlp.text.pieces import PieceSplitter


@TokenIndexer.register("word_pieces")
class WordPieceIndexer(TokenIndexer):
    """Gives a sentence's pieces, without special tokens, and how many belong to each word."""

    def __init__(self, model_name: str, serialization_dir: Optional[str] = None) -> None:
        super().__init__()
        self._source = encoder_source(model_name, serialization_dir)
        # Loading waits, so that a missing corpus is reported first. An archive's own copy can't
        # wait: its folder is about to be deleted.
        self._splitter = None if self._source == model_name else self._load()

    def _load(self) -> PieceSplitter:
        return PieceSplitter(load_tokenizer(self._source))

    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        """The tokenizer brings its own vocabulary."""

    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        return self.split([token.text for token in tokens])

    def split(self, words: list[str]) -> IndexedTokenList:
        self._splitter = self._splitter or self._load()
        ids, counts = self._splitter(words)
        return {"piece_ids": ids, "piece_counts": counts, "mask": [True] * len(words)}

    def get_empty_token_list(self) -> IndexedTokenList:
        return {"piece_ids": [], "piece_counts": [], "mask": []}
