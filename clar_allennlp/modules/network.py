"""The whole way from word vectors to one language's scores, in tensors alone."""

import torch
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder

from clar_allennlp.decoding.scores import FrameQuery, FrameScores, WordScores
from clar_allennlp.modules.language_heads import LanguageHeads
from clar_allennlp.modules.role_encoders import EncodedWords, RoleEncoder
from clar_allennlp.modules.syntax import Syntax, kinships


class Trunk(torch.nn.Module):
    """
    Holds the trained layers that know no label set, and that languages can therefore share.

    # Parameters

    dropout : Applied to the embedder's vectors, and again to the sentence encoder's.
    sentence_encoder : Runs once for a sentence.
    syntax : Predicts the tree from that encoder's vectors.
    role_encoder : Runs once for each predicate.
    """

    def __init__(
        self,
        dropout: InputVariationalDropout,
        sentence_encoder: Seq2SeqEncoder | None,
        syntax: Syntax | None,
        role_encoder: RoleEncoder,
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.sentence_encoder = sentence_encoder
        self.syntax = syntax
        self.role_encoder = role_encoder

    def forward(self, vectors: torch.Tensor, mask: torch.Tensor) -> tuple[EncodedWords, WordScores]:
        """
        Does the work that all the predicates of a sentence share.

        # Parameters

        vectors : (sentences, words, width), from the embedder.
        mask : (sentences, words), false for padding.

        # Returns

        The encoded words, and the scores of their tree.
        """
        vectors = lexical = self.dropout(vectors)
        if self.sentence_encoder is not None:
            vectors = self.dropout(self.sentence_encoder(vectors, mask))
            lexical = torch.cat([vectors, lexical], dim=-1)
        if self.syntax is None:
            return EncodedWords(vectors, lexical, mask, None), WordScores(None, None, None)
        parents, relations = self.syntax(vectors, mask)
        words = EncodedWords(vectors, lexical, mask, kinships(parents.detach().softmax(-1), mask))
        return words, WordScores(None, parents, relations)


class Network(torch.nn.Module):
    """
    Joins a trunk to one language's heads. Its two steps are all that an engine runs after the
    embedder: `read_words` once for a batch, and `read_frames` for its predicates.
    """

    def __init__(self, trunk: Trunk, heads: LanguageHeads) -> None:
        super().__init__()
        self.trunk = trunk
        self.heads = heads

    def read_words(
        self, vectors: torch.Tensor, mask: torch.Tensor
    ) -> tuple[EncodedWords, WordScores]:
        """Runs the trunk, whose parameters and result these are, and then the predicate finder."""
        words, scores = self.trunk(vectors, mask)
        if self.heads.finder is not None:
            scores = scores._replace(kinds=self.heads.finder(words.lexical))
        return words, scores

    def read_frames(self, words: EncodedWords, query: FrameQuery) -> FrameScores:
        """Scores the roles and senses of the query's predicates, in the batch `words`."""
        lemmas = self.heads.lemma_vectors(query.lemmas)
        states, predicates = self.trunk.role_encoder(words, query.rows, query.predicates, lemmas)
        senses, endings = self.heads.senses(predicates, query.senses, query.endings)
        return FrameScores(self.heads.roles(states), senses, endings)
