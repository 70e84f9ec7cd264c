"""The loss of a layer that gives each word one answer."""

import torch
from torch.nn.functional import cross_entropy

IGNORED = -100  # the target that `cross_entropy` skips


def word_loss(logits: torch.Tensor, gold: list[list[int]]) -> torch.Tensor:
    """The mean over the words that have a gold value. `logits` is (batch, words, values)."""
    padded = [row + [IGNORED] * (logits.size(1) - len(row)) for row in gold]
    targets = torch.tensor(padded, device=logits.device).flatten()
    total = cross_entropy(logits.flatten(0, 1), targets, reduction="sum")
    return total / max(sum(map(len, gold)), 1)
