"""The losses of the layers that give each word one answer: its head, and its kind of predicate."""

import torch
from torch.nn.functional import cross_entropy

from clar_allennlp.corpus import Sentence
from clar_allennlp.modules.predicate_finder import NO_PREDICATE, predicate_kind

IGNORED = -100  # the target that `cross_entropy` skips


def gold_heads(sentence: Sentence) -> list[int]:
    return [word if head < 0 else head for word, head in enumerate(sentence.heads or [])]


def gold_kinds(sentence: Sentence) -> list[int]:
    kinds = [NO_PREDICATE] * len(sentence.words)
    tags = sentence.pos or sentence.predicted_pos
    for frame in sentence.frames:
        kinds[frame.predicate] = predicate_kind(tags[frame.predicate] if tags else None)
    return kinds


def word_loss(logits: torch.Tensor, gold: list[list[int]]) -> torch.Tensor:
    """The mean over the words that have a gold value. `logits` is (batch, words, values)."""
    padded = [row + [IGNORED] * (logits.size(1) - len(row)) for row in gold]
    targets = torch.tensor(padded, device=logits.device).flatten()
    total = cross_entropy(logits.flatten(0, 1), targets, reduction="sum")
    return total / max(sum(map(len, gold)), 1)
