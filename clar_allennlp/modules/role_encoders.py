"""Turn a sentence's word vectors into vectors that are specific to one of its predicates."""

from typing import NamedTuple

import torch
from allennlp.common import Lazy, Registrable
from allennlp.modules import Highway, InputVariationalDropout, Seq2SeqEncoder

from clar_allennlp.modules.attachment import MAX_DISTANCE, distance_ids


class EncodedWords(NamedTuple):
    vectors: torch.Tensor  # (batch, words, width)
    mask: torch.Tensor  # (batch, words)
    heads: torch.Tensor | None  # (batch, dependent, head) probabilities


class RoleEncoder(torch.nn.Module, Registrable):
    role_dim: int
    sense_dim: int

    def forward(
        self, words: EncodedWords, sentences: torch.Tensor, predicates: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """
        `sentences` and `predicates` give each frame's row in the batch and its predicate's
        position. Returns (frames, words, role_dim) and (frames, sense_dim).
        """
        raise NotImplementedError


def _at(states: torch.Tensor, rows: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    # Unlike plain indexing, index_select sums its gradient in a fixed order.
    return states.flatten(0, 1).index_select(0, rows * states.size(1) + positions)


def _own_predicates(states: torch.Tensor, predicates: torch.Tensor) -> torch.Tensor:
    return _at(states, torch.arange(len(states), device=states.device), predicates)


@RoleEncoder.register("flagged")
class FlaggedRoleEncoder(RoleEncoder):
    """Sections 2.1 and 2.2 of Jindal et al. (2020): a predicate flag, an encoder, highways."""

    def __init__(
        self,
        input_dim: int,
        encoder: Lazy[Seq2SeqEncoder],
        flag_dim: int = 16,
        highway_layers: int = 5,
    ) -> None:
        super().__init__()
        self.flag = torch.nn.Embedding(2, flag_dim)
        width = input_dim + flag_dim
        self.encoder = encoder.construct(input_size=width, input_dim=width)
        self.role_dim = self.sense_dim = self.encoder.get_output_dim()
        self.highway = Highway(self.role_dim, highway_layers)

    def forward(
        self, words: EncodedWords, sentences: torch.Tensor, predicates: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        flags = torch.nn.functional.one_hot(predicates, words.mask.size(1))
        inputs = torch.cat([words.vectors.index_select(0, sentences), self.flag(flags)], dim=-1)
        states = self.encoder(inputs, words.mask[sentences])
        return self.highway(states), _own_predicates(states, predicates)


@RoleEncoder.register("light")
class LightRoleEncoder(RoleEncoder):
    """
    A narrow encoder over the sum of a word's vector, the predicate's, their distance, and how
    they are likely to stand in the tree. The wide layers run once for the whole sentence.
    """

    _TREE_RELATIONS = 5

    def __init__(
        self, input_dim: int, encoder: Lazy[Seq2SeqEncoder], width: int = 128, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.as_word = torch.nn.Linear(input_dim, width)
        self.as_predicate = torch.nn.Linear(input_dim, width)
        self.distance = torch.nn.Embedding(2 * MAX_DISTANCE + 1, width)
        torch.nn.init.normal_(self.distance.weight, std=0.3)
        self.tree = torch.nn.Linear(self._TREE_RELATIONS, width, bias=False)
        torch.nn.init.normal_(self.tree.weight, std=0.5)
        self.encoder = encoder.construct(input_size=width, input_dim=width)
        self.role_dim = self.encoder.get_output_dim()
        self.sense_dim = input_dim + self.role_dim
        self.dropout = InputVariationalDropout(dropout)

    def forward(
        self, words: EncodedWords, sentences: torch.Tensor, predicates: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        predicate_vectors = _at(words.vectors, sentences, predicates)
        positions = torch.arange(words.mask.size(1), device=predicates.device)
        inputs = (
            self.as_word(words.vectors).index_select(0, sentences)
            + self.as_predicate(predicate_vectors)[:, None]
            + self.distance(distance_ids(positions, predicates[:, None]))
            + self.tree(self._tree_relations(words, sentences, predicates))
        )
        states = self.dropout(self.encoder(torch.nn.functional.gelu(inputs), words.mask[sentences]))
        return states, torch.cat([predicate_vectors, _own_predicates(states, predicates)], dim=-1)

    def _tree_relations(
        self, words: EncodedWords, sentences: torch.Tensor, predicates: torch.Tensor
    ) -> torch.Tensor:
        """(frames, words, 5): is it the predicate's child, parent, sibling, grandchild or aunt?"""
        length = words.mask.size(1)
        if words.heads is None:
            return words.vectors.new_zeros(len(sentences), length, self._TREE_RELATIONS)
        up = words.heads * (1 - torch.eye(length, device=predicates.device)) * words.mask[..., None]
        down = up.transpose(1, 2)
        siblings = up @ down
        relations = [down, up, siblings, down @ down, up @ siblings]
        return torch.stack([_at(matrix, sentences, predicates) for matrix in relations], dim=-1)
