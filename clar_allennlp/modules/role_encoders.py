"""Turn a sentence's word vectors into vectors that are specific to one of its predicates."""

from typing import NamedTuple

import torch
from allennlp.common import Lazy, Registrable
from allennlp.modules import Highway, Seq2SeqEncoder

from clar_allennlp.modules.syntax import MAX_DISTANCE, distance_ids, kinships


class EncodedWords(NamedTuple):
    """What a network computes once for a sentence, and all its predicates share."""

    vectors: torch.Tensor  # (sentences, words, input_dim), from the sentence encoder
    lexical: torch.Tensor  # (sentences, words, lexical_dim): those, beside the embedder's vectors
    mask: torch.Tensor  # (sentences, words), false for padding
    parents: torch.Tensor | None  # (sentences, words, words): beliefs; None without `Syntax`
    relations: torch.Tensor | None  # (sentences, words, relations): None without `TreeInput`


class RoleEncoder(torch.nn.Module, Registrable):
    """
    Encodes a sentence once for each of its predicates.

    The model offers a subclass's constructor `input_dim`, `lexical_dim` and `relations`, the
    widths of `EncodedWords`. The subclass sets `role_dim` and `sense_dim`, the widths of its two
    outputs, and `lemma_dim` if it wants vectors for the predicates' lemmas.
    """

    lemma_dim = 0
    role_dim: int
    sense_dim: int

    def forward(
        self,
        words: EncodedWords,
        rows: torch.Tensor,
        predicates: torch.Tensor,
        lemmas: torch.Tensor | None,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """
        Encodes the words of each predicate's sentence, as seen from that predicate.

        # Parameters

        words : A batch of encoded sentences.
        rows : (frames,), the row of each predicate's sentence in that batch.
        predicates : (frames,), each predicate's position in its sentence.
        lemmas : (frames, lemma_dim), the vectors of their lemmas; None if `lemma_dim` is 0.

        # Returns

        The input of the role head as (frames, words, role_dim), and that of the sense head as
        (frames, sense_dim).
        """
        raise NotImplementedError


def vectors_at(states: torch.Tensor, rows: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    """Returns `states[rows, positions]`. Unlike that, it sums its gradient in a fixed order."""
    return states.flatten(0, 1).index_select(0, rows * states.size(1) + positions)


def _own_predicates(states: torch.Tensor, predicates: torch.Tensor) -> torch.Tensor:
    return vectors_at(states, torch.arange(states.size(0), device=states.device), predicates)


@RoleEncoder.register("flagged")
class FlaggedRoleEncoder(RoleEncoder):
    """
    Flags the predicate among the words, and runs an encoder and highway layers over them, as in
    sections 2.1 and 2.2 of Jindal et al. (2020).

    # Parameters

    input_dim : The width of the word vectors, which the model gives.
    encoder : Runs over each word's vector joined to its flag's.
    flag_dim : The width of the flag's vector.
    highway_layers : The number of highway layers before the role head.
    """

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
        self,
        words: EncodedWords,
        rows: torch.Tensor,
        predicates: torch.Tensor,
        lemmas: torch.Tensor | None,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        flags = torch.nn.functional.one_hot(predicates, words.mask.size(1))
        inputs = torch.cat([words.vectors.index_select(0, rows), self.flag(flags)], dim=-1)
        states = self.encoder(inputs, words.mask[rows])
        return self.highway(states), _own_predicates(states, predicates)


@RoleEncoder.register("light")
class LightRoleEncoder(RoleEncoder):
    """
    Runs a narrow encoder for each predicate, so that the wide layers run only once a sentence.

    A word's input is the sum of terms for the word, the predicate and its lemma, the product of
    the word and the predicate, their distance, and how they are likely to stand in the tree.
    In a model that reads trees, that kinship is also multiplied by the two words' relations.

    # Parameters

    input_dim, lexical_dim : The widths of `EncodedWords`, which the model gives.
    encoder : Runs over those inputs.
    width : The width of those inputs.
    relations : The width of `EncodedWords.relations`, or 0 without them, which the model gives.
    """

    lemma_dim = 32

    def __init__(
        self,
        input_dim: int,
        lexical_dim: int,
        encoder: Lazy[Seq2SeqEncoder],
        width: int = 128,
        relations: int = 0,
    ) -> None:
        super().__init__()
        self.as_word = torch.nn.Linear(input_dim, 2 * width)
        self.as_predicate = torch.nn.Linear(input_dim, 2 * width)
        self.as_lemma = torch.nn.Linear(self.lemma_dim, width, bias=False)
        torch.nn.init.normal_(self.as_lemma.weight, std=0.4)
        self.distance = torch.nn.Embedding(2 * MAX_DISTANCE + 1, width)
        torch.nn.init.normal_(self.distance.weight, std=0.3)
        self.tree = torch.nn.Linear(8 if relations else 5, width, bias=False)
        torch.nn.init.normal_(self.tree.weight, std=0.5)
        if relations:
            self.tree_gate = torch.nn.Linear(self.tree.in_features, width, bias=False)
            torch.nn.init.normal_(self.tree_gate.weight)
            self.relation_table = torch.nn.Linear(relations, 2 * width, bias=False)
            torch.nn.init.normal_(self.relation_table.weight, std=0.4)
        self.encoder = encoder.construct(input_size=width, input_dim=width)
        self.role_dim = self.encoder.get_output_dim()
        self.sense_dim = lexical_dim + self.role_dim

    def forward(
        self,
        words: EncodedWords,
        rows: torch.Tensor,
        predicates: torch.Tensor,
        lemmas: torch.Tensor | None,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        predicate_vectors = vectors_at(words.vectors, rows, predicates)
        word_term, word_factor = self.as_word(words.vectors).chunk(2, dim=-1)
        predicate_term, predicate_factor = self.as_predicate(predicate_vectors).chunk(2, dim=-1)
        positions = torch.arange(words.mask.size(1), device=predicates.device)
        inputs = (
            word_term.index_select(0, rows)
            + (predicate_term + self.as_lemma(lemmas))[:, None]
            + word_factor.index_select(0, rows) * predicate_factor[:, None]
            + self.distance(distance_ids(positions, predicates[:, None]))
        )
        if words.parents is not None:
            kin = kinships(words.parents, rows, predicates, distant=words.relations is not None)
            inputs = inputs + self.tree(kin)
        if words.relations is not None:
            of_word, of_predicate = self.relation_table(words.relations).chunk(2, dim=-1)
            both = (
                of_word.index_select(0, rows) + vectors_at(of_predicate, rows, predicates)[:, None]
            )
            inputs = inputs + self.tree_gate(kin) * both
        states = self.encoder(torch.nn.functional.gelu(inputs), words.mask[rows])
        lexical = vectors_at(words.lexical, rows, predicates)
        return states, torch.cat([lexical, _own_predicates(states, predicates)], dim=-1)
