"""Decides which words are predicates, and which of those are verbs."""

import torch
from allennlp.common import Registrable

NO_PREDICATE, VERB, OTHER_PREDICATE = range(3)


def predicate_kind(tag: str | None) -> int:
    """Verb tags start with V in UD and in all of CoNLL-2009's tag sets. Untagged means verb."""
    is_verb = tag is None or tag[:1] in "Vv" or tag in ("AUX", "MD")
    return VERB if is_verb else OTHER_PREDICATE


class PredicateFinder(torch.nn.Module, Registrable):
    """Each language has its own, since corpora differ in what they count as a predicate."""

    default_implementation = "feedforward"

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        """(batch, words, input_dim) -> logits of (batch, words, kind)"""
        raise NotImplementedError


@PredicateFinder.register("feedforward")
class FeedForwardFinder(PredicateFinder):
    def __init__(self, input_dim: int, width: int = 128) -> None:
        super().__init__()
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(input_dim, width), torch.nn.GELU(), torch.nn.Linear(width, 3)
        )

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        return self.layers(words)
