"""Learn the constraints under which `decoding.roles` chooses a frame's arguments."""

import torch
from allennlp.common import Registrable


class RoleDecoder(torch.nn.Module, Registrable):
    """
    Sets no constraint, so that each word takes its likeliest label, as in the paper.

    # Parameters

    labels : The number of role labels in one language, which the model gives.
    """

    default_implementation = "best_label"
    recall_bias = 0.0

    def __init__(self, labels: int) -> None:
        super().__init__()
        self._labels = labels

    def observe(self, gold: torch.Tensor) -> None:
        """Sees a training batch's labels as (frames, words), negative where there is none."""

    def frequencies(self) -> torch.Tensor:
        """Says how common each label was in training, as (labels,). This class has not counted."""
        return torch.ones(self._labels)

    def forward(self) -> torch.Tensor:
        """Returns a flag for each label, as (labels,): true if a frame gets it at most once."""
        return torch.zeros(self._labels, dtype=torch.bool)


RoleDecoder.register("best_label")(RoleDecoder)


@RoleDecoder.register("constrained")
class ConstrainedDecoder(RoleDecoder):
    """
    Gives a role only once if training frames seldom had it twice.

    # Parameters

    labels : The number of role labels in one language, which the model gives.
    repeat_share : A role is given once if less than this share of the frames that had it had two.
    recall_bias : Added to every role's logit. F1 peaks where a role is taken even though it is
        somewhat less likely than none.
    """

    frames_with: torch.Tensor

    def __init__(self, labels: int, repeat_share: float = 0.05, recall_bias: float = 0.5) -> None:
        super().__init__(labels)
        self._repeat_share = repeat_share
        self.recall_bias = recall_bias
        # For each label, the frames that had it at least once, and at least twice.
        self.register_buffer("frames_with", torch.zeros(2, labels, dtype=torch.long))

    def observe(self, gold: torch.Tensor) -> None:
        counts = gold.new_zeros(len(gold), self._labels)
        counts.scatter_add_(1, gold.clamp(min=0), (gold >= 0).long())
        self.frames_with += torch.stack([(counts >= 1).sum(0), (counts >= 2).sum(0)])

    def frequencies(self) -> torch.Tensor:
        return self.frames_with[0].float()

    def forward(self) -> torch.Tensor:
        return self.frames_with[1] < self._repeat_share * self.frames_with[0]
