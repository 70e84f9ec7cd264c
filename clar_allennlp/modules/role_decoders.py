"""Turn each word's role logits into a frame's arguments."""

from typing import NamedTuple

import torch
from allennlp.common import Registrable


class Decision(NamedTuple):
    frame: int
    word: int
    label: int
    score: float


class RoleDecoder(torch.nn.Module, Registrable):
    """Constructed for one language, with its number of `labels` and the index of the `null` one."""

    default_implementation = "best_label"

    def observe(self, gold: torch.Tensor) -> None:
        """Sees each training batch's labels: (frames, words), negative where there is none."""

    def forward(self, logits: torch.Tensor, mask: torch.Tensor) -> list[Decision]:
        """(frames, words, labels) -> the arguments, by frame and then by word."""
        raise NotImplementedError


def _decisions(chosen: torch.Tensor, probabilities: torch.Tensor) -> list[Decision]:
    cells = zip(chosen.nonzero().tolist(), probabilities[chosen].tolist(), strict=True)
    return [Decision(frame, word, label, score) for (frame, word, label), score in cells]


@RoleDecoder.register("best_label")
class BestLabelDecoder(RoleDecoder):
    """Each word takes its likeliest label, as in the paper."""

    def __init__(self, null: int) -> None:
        super().__init__()
        self._null = null

    def forward(self, logits: torch.Tensor, mask: torch.Tensor) -> list[Decision]:
        chosen = torch.nn.functional.one_hot(logits.argmax(-1), logits.size(-1)).bool()
        chosen[..., self._null] = False
        return _decisions(chosen & mask[..., None], logits.softmax(-1))


@RoleDecoder.register("constrained")
class ConstrainedDecoder(RoleDecoder):
    """
    Takes arguments from the likeliest down. A role that training frames seldom had twice is given
    once, and the word that lost it may take its next best role.

    # Parameters

    repeat_share : A role is given once if less than this share of the frames that had it had two.
    recall_bias : Added to every role's logit. F1 peaks where a role is taken even though it is
        somewhat less likely than none.
    """

    frames_with: torch.Tensor

    def __init__(
        self, labels: int, null: int, repeat_share: float = 0.05, recall_bias: float = 0.5
    ) -> None:
        super().__init__()
        self._null = null
        self._repeat_share = repeat_share
        self._recall_bias = recall_bias
        # For each label, the frames that had it at least once, and at least twice.
        self.register_buffer("frames_with", torch.zeros(2, labels, dtype=torch.long))

    def observe(self, gold: torch.Tensor) -> None:
        counts = gold.new_zeros(len(gold), self.frames_with.size(1))
        counts.scatter_add_(1, gold.clamp(min=0), (gold >= 0).long())
        self.frames_with += torch.stack([(counts >= 1).sum(0), (counts >= 2).sum(0)])

    def forward(self, logits: torch.Tensor, mask: torch.Tensor) -> list[Decision]:
        once = (self.frames_with[1] < self._repeat_share * self.frames_with[0]).tolist()
        third_best = logits.topk(min(3, logits.size(-1))).values[..., -1:]
        possible = logits + self._recall_bias > logits[..., self._null, None]
        possible &= logits >= third_best  # an untrained head would offer nearly every label
        possible[..., self._null] = False
        candidates = _decisions(possible & mask[..., None], logits.softmax(-1))
        decided: dict[tuple[int, int], Decision] = {}
        used: set[tuple[int, int]] = set()
        for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
            frame, word, label, _ = candidate
            if (frame, word) not in decided and not (once[label] and (frame, label) in used):
                decided[frame, word] = candidate
                used.add((frame, label))
        return sorted(decided.values())
