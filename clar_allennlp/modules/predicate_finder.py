"""Decides which words are predicates, and which of those are verbs."""

import torch
from allennlp.common import Registrable


class PredicateFinder(torch.nn.Module, Registrable):
    """
    Classifies each word by a feed-forward layer. Each language has its own, since corpora differ
    in what they count as a predicate.

    # Parameters

    input_dim : The width of the word vectors, which the model gives.
    width : The width of the hidden layer.
    """

    default_implementation = "feedforward"

    def __init__(self, input_dim: int, width: int = 64) -> None:
        super().__init__()
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(input_dim, width), torch.nn.GELU(), torch.nn.Linear(width, 3)
        )

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        """
        Takes (sentences, words, input_dim), and returns logits of (sentences, words, 3): for no
        predicate, for a verb, and for another predicate.
        """
        return self.layers(words)


PredicateFinder.register("feedforward")(PredicateFinder)
