"""Decides which words are predicates, and which of those are verbs."""

import torch
from allennlp.common import Registrable

from clar_allennlp.corpus import Sentence

NO_PREDICATE, VERB, OTHER_PREDICATE = range(3)


def gold_kinds(sentence: Sentence) -> list[int]:
    """Verb tags start with V in UD and in all of CoNLL-2009's tag sets. Untagged means verb."""
    kinds = [NO_PREDICATE] * len(sentence.words)
    tags = sentence.pos or sentence.predicted_pos
    for frame in sentence.frames:
        tag = tags[frame.predicate] if tags else "V"
        is_verb = tag.startswith(("V", "v")) or tag in ("AUX", "MD")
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
