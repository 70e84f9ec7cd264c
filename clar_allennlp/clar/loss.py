"""Adds CLAR's penalty to a model's loss, and trains the transforms, from outside the model."""

import math
from collections.abc import Callable
from typing import Any

import torch
from allennlp.training import GradientDescentTrainer

from clar_allennlp.clar.observation import HeadWatcher
from clar_allennlp.clar.pairing import HeadPairing
from clar_allennlp.clar.penalties import Penalty
from clar_allennlp.compat.trainer import clip_with_the_model


class ClarLoss:
    """
    Hooks the penalty into each training step, as soon as there are pairs, until `detach` is called.

    # Parameters

    trainer : The trainer of the model that has the heads.
    pairings : Each target with each source.
    penalty : What is added to the loss, times `weight`.
    learning_rate : The rate of the transforms' own Adam.
    on_step : Is told each step's penalty, before weighting.
    """

    def __init__(
        self,
        trainer: GradientDescentTrainer,
        pairings: list[HeadPairing],
        penalty: Penalty,
        weight: float,
        learning_rate: float,
        on_step: Callable[[float], None],
    ) -> None:
        self._pairings, self._penalty = pairings, penalty
        self._weight, self._on_step = weight, on_step
        device = pairings[0].source.layer.weight.device
        self.transforms = torch.nn.ModuleList(each.transform for each in pairings).to(device)
        group = {"params": list(self.transforms.parameters())}  # a group may be empty
        self.optimizer = torch.optim.Adam([group], lr=learning_rate)
        sources = dict.fromkeys(each.source for each in pairings if penalty.reads_source_items)
        self._watchers = {source: HeadWatcher(source) for source in sources}
        self._item_penalties: list[float] = []  # one for each batch of this step
        # Inside the model's forward, the penalty is seen by DDP, accumulation and AMP alike.
        self._hook = trainer.model.register_forward_hook(self._add_penalty)
        clip_with_the_model(trainer, self.transforms, self._fill_transform_gradients)

    def step(self, gradient_norm: float | None) -> None:
        """Updates the transforms, just after the model's own step."""
        # When mixed precision overflows, clipping by the norm has spoilt these gradients too.
        if self._active and math.isfinite(gradient_norm or 0):
            self.optimizer.step()

    def detach(self) -> None:
        """Removes the hooks from the model."""
        for hook in self._hook, *(watcher.hook for watcher in self._watchers.values()):
            hook.remove()

    @property
    def _active(self) -> bool:
        return any(pairing.pairs for pairing in self._pairings)

    def _row_penalty(self) -> torch.Tensor:
        return torch.stack([self._penalty.of_rows(pairing) for pairing in self._pairings]).sum()

    def _add_penalty(self, model: torch.nn.Module, inputs: Any, outputs: dict[str, Any]) -> None:
        loss = outputs.get("loss") if model.training and self._active else None
        seen = {source: watcher.take(loss) for source, watcher in self._watchers.items()}
        if loss is None:
            return
        of_items = [
            self._penalty.of_source_items(pairing, items)
            for pairing in self._pairings
            for items in seen.get(pairing.source, [])
        ]
        self._item_penalties.append(sum(part.item() for part in of_items))
        outputs["loss"] = loss + self._weight * sum(of_items, self._row_penalty())

    def _fill_transform_gradients(self) -> None:
        """
        The transforms' gradients depend on the weights alone. Computed apart, they are the same in
        every process and carry no factor from accumulation or loss scaling.
        """
        if not self._active:
            return
        penalty, of_items = self._row_penalty(), self._item_penalties
        self._on_step(penalty.item() + sum(of_items) / max(len(of_items), 1))
        self._item_penalties = []
        parameters = list(self.transforms.parameters())
        if parameters and penalty.requires_grad:
            gradients = torch.autograd.grad(self._weight * penalty, parameters, allow_unused=True)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient
