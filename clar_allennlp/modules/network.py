"""The whole way from word vectors to one language's scores, in tensors alone."""

import torch
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder

from clar_allennlp.decoding.given_syntax import ABSENT, GivenSyntax
from clar_allennlp.decoding.scores import FrameQuery, FrameScores, WordScores
from clar_allennlp.modules.language_heads import LanguageHeads
from clar_allennlp.modules.normaliser import Normaliser
from clar_allennlp.modules.role_encoders import EncodedWords, RoleEncoder
from clar_allennlp.modules.scarcity_noise import ScarcityNoise
from clar_allennlp.modules.syntax import Syntax
from clar_allennlp.modules.tree_input import TreeInput, without_roots


class Trunk(torch.nn.Module):
    """
    Holds the trained layers that know no label set, and that languages can therefore share.

    # Parameters

    normaliser, noise : Applied to the embedder's vectors, in this order.
    dropout : Applied after those, and again to the sentence encoder's vectors.
    sentence_encoder : Runs once for a sentence.
    syntax : Predicts the tree from that encoder's vectors.
    tree_input : Joins the input's own tree and tags to that prediction.
    role_encoder : Runs once for each predicate.
    """

    def __init__(
        self,
        normaliser: Normaliser | None,
        noise: ScarcityNoise | None,
        dropout: InputVariationalDropout,
        sentence_encoder: Seq2SeqEncoder | None,
        syntax: Syntax | None,
        tree_input: TreeInput | None,
        role_encoder: RoleEncoder,
    ) -> None:
        super().__init__()
        self.normaliser = normaliser
        self.noise = noise
        self.dropout = dropout
        self.sentence_encoder = sentence_encoder
        self.syntax = syntax
        self.tree_input = tree_input
        self.role_encoder = role_encoder

    @torch.no_grad()
    def start_from(self, other: "Trunk") -> None:
        """Copies a trunk of the same architecture. Rows for further relations and tags stay."""
        own = self.state_dict()
        for name, value in other.state_dict().items():
            own[name][tuple(map(slice, value.shape))] = value

    def forward(
        self,
        vectors: torch.Tensor,
        mask: torch.Tensor,
        given: GivenSyntax | None = None,
        corpus_size: torch.Tensor | None = None,
    ) -> tuple[EncodedWords, WordScores]:
        """
        Does the work that all the predicates of a sentence share.

        # Parameters

        vectors : (sentences, words, width), from the embedder.
        mask : (sentences, words), false for padding.
        given : The input's own trees and tags, if any. Only `tree_input` reads them.
        corpus_size : In training, a scalar for `noise`.

        # Returns

        The encoded words, and the scores of the tree that was predicted from the words alone.
        """
        if self.normaliser is not None:
            vectors = self.normaliser(vectors, mask)
        if self.noise is not None and corpus_size is not None:
            vectors = self.noise(vectors, mask, corpus_size)
        vectors = lexical = self.dropout(vectors)
        if self.sentence_encoder is not None:
            vectors = self.dropout(self.sentence_encoder(vectors, mask))
            lexical = torch.cat([vectors, lexical], dim=-1)
        if self.syntax is None:
            return EncodedWords(vectors, lexical, mask, None, None), WordScores(None, None, None)
        logits = self.syntax(vectors, mask)
        if self.tree_input is None:
            parents, relations = without_roots(logits[0].detach().softmax(-1), mask), None
        else:
            given = given or _nothing_given(mask)
            vectors, parents, relations = self.tree_input(vectors, mask, *logits, given)
        return EncodedWords(vectors, lexical, mask, parents, relations), WordScores(None, *logits)


def _nothing_given(mask: torch.Tensor) -> GivenSyntax:
    absent = torch.full_like(mask, ABSENT, dtype=torch.long)
    return GivenSyntax(absent, absent, torch.zeros_like(absent)[..., None])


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
        self,
        vectors: torch.Tensor,
        mask: torch.Tensor,
        given: GivenSyntax | None = None,
        corpus_size: torch.Tensor | None = None,
    ) -> tuple[EncodedWords, WordScores]:
        """Runs the trunk, whose parameters and result these are, and then the predicate finder."""
        words, scores = self.trunk(vectors, mask, given, corpus_size)
        if self.heads.finder is not None:
            scores = scores._replace(kinds=self.heads.finder(words.lexical))
        return words, scores

    def read_frames(self, words: EncodedWords, query: FrameQuery) -> FrameScores:
        """Scores the roles and senses of the query's predicates, in the batch `words`."""
        lemmas = self.heads.lemma_vectors(query.lemmas)
        states, predicates = self.trunk.role_encoder(words, query.rows, query.predicates, lemmas)
        senses, endings = self.heads.senses(predicates, query.senses, query.endings)
        return FrameScores(self.heads.roles(states), senses, endings)
