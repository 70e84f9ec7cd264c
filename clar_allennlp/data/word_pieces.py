"""Indexes words by a transformer's pieces."""

from typing import Optional

from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList

from clar_allennlp.compat.encoders import load_tokenizer
from clar_allennlp.data.stored_encoders import encoder_source
from clar_allennlp.files.unpacking import is_from_first_release
from clar_allennlp.text.pieces import PieceSplitter


@TokenIndexer.register("word_pieces")
class WordPieceIndexer(TokenIndexer):
    """
    Indexes words for the `transformer_words` embedder. It gives a sentence's `piece_ids` without
    special tokens, and for each word its `piece_counts` and its `mask`.

    # Parameters

    model_name : The Hugging Face encoder whose tokenizer splits the words, or its folder.
    serialization_dir : Given by AllenNLP. An archive may hold its own copy of the tokenizer.
    """

    def __init__(self, model_name: str, serialization_dir: Optional[str] = None) -> None:
        super().__init__()
        self._source = encoder_source(model_name, serialization_dir)
        self._prefix_space = not is_from_first_release(serialization_dir)
        # Loading waits, so that a missing corpus is reported first. An archive's own copy can't
        # wait: its folder is about to be deleted.
        self._splitter = None if self._source == model_name else self._load()

    def _load(self) -> PieceSplitter:
        tokenizer = load_tokenizer(self._source, self._prefix_space)
        return PieceSplitter(tokenizer.backend_tokenizer, tokenizer.unk_token_id)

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
