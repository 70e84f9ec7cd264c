"""A running average of the weights, which takes the noise out of a high learning rate."""

from collections.abc import Iterable
from typing import Optional

import torch
from allennlp.training.moving_average import MovingAverage, NamedParameter


@MovingAverage.register("by_stage")
class StageAverage(MovingAverage):
    """
    An exponential average that forgets quickly at the start of each stage of the `schedule`, so
    that a short stage is not outweighed by what came before it.

    # Parameters

    parameters : The names and tensors to average, which the trainer supplies.
    decay : The share of the average that a step keeps. The n-th step of a stage keeps at most
        (n + 1) / (n + 10).
    """

    def __init__(self, parameters: Iterable[NamedParameter], decay: float = 0.99) -> None:
        super().__init__(parameters)
        self._decay = decay
        self.steps_in_stage: int | None = None  # the schedule sets this before each step

    @torch.no_grad()
    def apply(self, num_updates: Optional[int] = None) -> None:
        steps = (num_updates or 0) if self.steps_in_stage is None else self.steps_in_stage
        share = 1 - min(self._decay, (steps + 1) / (steps + 10))
        for name, parameter in self._parameters:
            self._shadows[name].lerp_(parameter, share)
