"""Builds trunks and heads from the parts that a config names."""

from dataclasses import dataclass

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder

from clar_allennlp.decoding.label_set import LabelSet
from clar_allennlp.modules.language_heads import LanguageHeads
from clar_allennlp.modules.network import Trunk
from clar_allennlp.modules.normaliser import Normaliser
from clar_allennlp.modules.predicate_finder import PredicateFinder
from clar_allennlp.modules.role_decoders import RoleDecoder
from clar_allennlp.modules.role_encoders import RoleEncoder
from clar_allennlp.modules.scarcity_noise import ScarcityNoise
from clar_allennlp.modules.sense_head import SenseHead
from clar_allennlp.modules.syntax import Syntax
from clar_allennlp.modules.tree_input import TreeInput


@dataclass
class Layers:
    """
    Keeps a model's parts unbuilt, and works out the widths between them, so that a language can be
    added at any time. `input_dim` is the embedder's width; the rest are `PolyglotSrl`'s parameters.
    """

    input_dim: int
    normaliser: Lazy[Normaliser] | None
    noise: ScarcityNoise | None
    dropout: float
    sentence_encoder: Lazy[Seq2SeqEncoder] | None
    syntax: Lazy[Syntax] | None
    tree_input: Lazy[TreeInput] | None
    role_encoder: Lazy[RoleEncoder]
    predicate_finder: Lazy[PredicateFinder] | None
    decoder: Lazy[RoleDecoder]

    def trunk(
        self, relations: list[str], tags: list[str] | None, for_target: bool = False
    ) -> Trunk:
        """Returns a new trunk, shared or for one target, with rows for these relations and tags."""
        if self.tree_input is not None and self.syntax is None:
            raise ConfigurationError("A model with `tree_input` needs `syntax` too.")
        width = self.input_dim
        encoder = self.sentence_encoder and self.sentence_encoder.construct(
            input_size=width, input_dim=width
        )
        if encoder is not None:
            width = encoder.get_output_dim()
        sizes = {"input_dim": width, "relations": len(relations)}
        return Trunk(
            self.normaliser and self.normaliser.construct(input_dim=self.input_dim),
            self.noise,
            InputVariationalDropout(self.dropout),
            encoder,
            self.syntax and self.syntax.construct(**sizes),
            self.tree_input
            and self.tree_input.construct(**sizes, tags=len(tags or []), for_target=for_target),
            self.role_encoder.construct(
                input_dim=width,
                lexical_dim=self._lexical_dim(encoder),
                relations=0 if self.tree_input is None else max(len(relations), 1),
            ),
        )

    def heads(self, trunk: Trunk, labels: LabelSet) -> LanguageHeads:
        """Returns new heads for a label set, which fit the trunk."""
        encoder, lexicon = trunk.role_encoder, labels.lexicon
        lexical_dim = self._lexical_dim(trunk.sentence_encoder)
        return LanguageHeads(
            self.predicate_finder and self.predicate_finder.construct(input_dim=lexical_dim),
            torch.nn.Linear(encoder.role_dim, len(labels.roles)),
            self.decoder.construct(labels=len(labels.roles)),
            SenseHead(encoder.sense_dim, len(lexicon.senses), len(lexicon.endings)),
            _lemma_table(len(lexicon.lemma_ids) + 1, encoder.lemma_dim),
        )

    def _lexical_dim(self, sentence_encoder: Seq2SeqEncoder | None) -> int:
        return self.input_dim + (
            0 if sentence_encoder is None else sentence_encoder.get_output_dim()
        )


def _lemma_table(lemmas: int, width: int) -> torch.nn.Embedding | None:
    if not width:
        return None
    table = torch.nn.Embedding(lemmas, width)
    torch.nn.init.zeros_(table.weight)
    return table
