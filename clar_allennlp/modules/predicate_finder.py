"""Decides which words are predicates, and which of those are verbs."""

import torch
from allennlp.common import Registrable

from clar_allennlp.corpus import Sentence
from clar_allennlp.corpus.tags import VERBAL, predicate_kind

NO_PREDICATE, VERB, OTHER_PREDICATE = range(3)


def gold_kinds(sentence: Sentence) -> list[int]:
    kinds = [NO_PREDICATE] * len(sentence.words)
    for frame in sentence.frames:
        is_verb = predicate_kind(sentence, frame.predicate) == VERBAL
        kinds[frame.predicate] = VERB if is_verb else OTHER_PREDICATE
    return kinds


class PredicateFinder(torch.nn.Module, Registrable):
    """Each language has its own, since corpora differ in what they count as a predicate."""

    default_implementation = "feedforward"

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        """(batch, words, input_dim) -> logits of (batch, words, kind)"""
        raise NotImplementedError


@PredicateFinder.register("feedforward")
class FeedForwardFinder(PredicateFinder):
    def __init__(self, input_dim: int, width: int = 64) -> None:
        super().__init__()
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(input_dim, width), torch.nn.GELU(), torch.nn.Linear(width, 3)
        )

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        return self.layers(words)
