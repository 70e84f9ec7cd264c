"""The loss of a layer that gives each word one answer."""

import torch
from torch.nn.functional import cross_entropy

IGNORED = -100  # the target that `cross_entropy` skips


def word_loss(logits: torch.Tensor, gold: torch.Tensor) -> torch.Tensor:
    """
    Returns the mean cross-entropy over the words that have a gold value, or 0 if none has.

    `logits` is (sentences, words, values), and `gold` is (sentences, words), with `IGNORED`
    where a word has no value.
    """
    total = cross_entropy(logits.flatten(0, 1), gold.flatten(), reduction="sum")
    return total / (gold != IGNORED).sum().clamp(min=1)
