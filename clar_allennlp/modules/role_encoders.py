"""Turn a sentence's word vectors into vectors that are specific to one of its predicates."""

from typing import NamedTuple

import torch
from allennlp.common import Lazy, Registrable
from allennlp.modules import Highway, Seq2SeqEncoder

from clar_allennlp.modules.syntax import MAX_DISTANCE, TREE_RELATIONS, distance_ids


class EncodedWords(NamedTuple):
    vectors: torch.Tensor  # (batch, words, input_dim)
    lexical: torch.Tensor  # (batch, words, lexical_dim): the same, beside the embedder's vectors
    mask: torch.Tensor  # (batch, words)
    tree: list[torch.Tensor]  # see `tree_relations`; empty in a model without syntax

    def cut(self, first_row: int, last_row: int, length: int) -> "EncodedWords":
        place = slice(first_row, last_row + 1), slice(length)
        tree = [matrix[place][..., :length] for matrix in self.tree]
        return EncodedWords(self.vectors[place], self.lexical[place], self.mask[place], tree)


class FramePlaces(NamedTuple):
    sentences: torch.Tensor  # (frames,) rows of the batch
    predicates: torch.Tensor  # (frames,) positions in those rows
    lemmas: torch.Tensor  # (frames, lemma_dim) vectors of the predicates' lemmas


class RoleEncoder(torch.nn.Module, Registrable):
    lemma_dim = 0
    role_dim: int
    sense_dim: int

    def forward(
        self, words: EncodedWords, frames: FramePlaces
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Returns (frames, words, role_dim) and (frames, sense_dim)."""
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
        self, words: EncodedWords, frames: FramePlaces
    ) -> tuple[torch.Tensor, torch.Tensor]:
        sentences, predicates, _ = frames
        flags = torch.nn.functional.one_hot(predicates, words.mask.size(1))
        inputs = torch.cat([words.vectors.index_select(0, sentences), self.flag(flags)], dim=-1)
        states = self.encoder(inputs, words.mask[sentences])
        return self.highway(states), _own_predicates(states, predicates)


@RoleEncoder.register("light")
class LightRoleEncoder(RoleEncoder):
    """
    A narrow encoder over a word's vector, the predicate's and its lemma's, the distance between
    the two words, and how they are likely to stand in the tree. The wide layers run only once
    for the whole sentence.
    """

    lemma_dim = 32

    def __init__(
        self, input_dim: int, lexical_dim: int, encoder: Lazy[Seq2SeqEncoder], width: int = 128
    ) -> None:
        super().__init__()
        self.as_word = torch.nn.Linear(input_dim, 2 * width)
        self.as_predicate = torch.nn.Linear(input_dim, 2 * width)
        self.as_lemma = torch.nn.Linear(self.lemma_dim, width, bias=False)
        torch.nn.init.normal_(self.as_lemma.weight, std=0.4)
        self.distance = torch.nn.Embedding(2 * MAX_DISTANCE + 1, width)
        torch.nn.init.normal_(self.distance.weight, std=0.3)
        self.tree = torch.nn.Linear(TREE_RELATIONS, width, bias=False)
        torch.nn.init.normal_(self.tree.weight, std=0.5)
        self.encoder = encoder.construct(input_size=width, input_dim=width)
        self.role_dim = self.encoder.get_output_dim()
        self.sense_dim = lexical_dim + self.role_dim

    def forward(
        self, words: EncodedWords, frames: FramePlaces
    ) -> tuple[torch.Tensor, torch.Tensor]:
        sentences, predicates, lemmas = frames
        predicate_vectors = _at(words.vectors, sentences, predicates)
        word_term, word_factor = self.as_word(words.vectors).chunk(2, dim=-1)
        predicate_term, predicate_factor = self.as_predicate(predicate_vectors).chunk(2, dim=-1)
        positions = torch.arange(words.mask.size(1), device=predicates.device)
        inputs = (
            word_term.index_select(0, sentences)
            + (predicate_term + self.as_lemma(lemmas))[:, None]
            + word_factor.index_select(0, sentences) * predicate_factor[:, None]
            + self.distance(distance_ids(positions, predicates[:, None]))
        )
        if words.tree:
            relations = [_at(matrix, sentences, predicates) for matrix in words.tree]
            inputs = inputs + self.tree(torch.stack(relations, dim=-1))
        states = self.encoder(torch.nn.functional.gelu(inputs), words.mask[sentences])
        lexical = _at(words.lexical, sentences, predicates)
        return states, torch.cat([lexical, _own_predicates(states, predicates)], dim=-1)
