"""The trainer callback that matches labels after a warm-up, and then adds CLAR's loss."""

import logging
import math
import statistics
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer, TrainerCallback

from clar_allennlp.clar.heads import HeadLocation, head_error
from clar_allennlp.clar.link import Link
from clar_allennlp.clar.matchers import Matcher, Pair, WeightMatcher
from clar_allennlp.clar.record import Record
from clar_allennlp.clar.starts import HeadStart
from clar_allennlp.clar.transforms import Transform
from clar_allennlp.compat import trainer as internals
from clar_allennlp.compat.distributed import from_every_process

logger = logging.getLogger(__name__)


@TrainerCallback.register("clar")
class ClarCallback(TrainerCallback):
    """
    The defaults are the paper's method. The transforms live here and not in the model, so the
    trained model is an ordinary one.

    # Parameters

    start : Sets each target head from its pairs, just after matching.
    warmup_epochs : Epochs before matching. None of them can be the best epoch.
    weight : The paper's λ.
    learning_rate : That of the transforms' own Adam.
    """

    def __init__(
        self,
        serialization_dir: str,
        source: HeadLocation,
        targets: list[HeadLocation],
        matcher: Optional[Matcher] = None,
        transform: Optional[Lazy[Transform]] = None,
        start: Optional[HeadStart] = None,
        warmup_epochs: int = 2,
        weight: float = 0.1,
        learning_rate: float = 1e-3,
    ) -> None:
        super().__init__(serialization_dir)
        self._source, self._targets = source, targets
        self._matcher = matcher or WeightMatcher()
        self._transform = transform or Lazy(Transform)
        self._start = start
        self._warmup_epochs = warmup_epochs
        self._weight = weight
        self._learning_rate = learning_rate
        self.links: list[Link] = []
        self._recovered: dict[str, Any] = {}
        self._step_penalties: list[float] = []
        self._epoch_penalties: dict[str, float] = {}
        self._kept_links: list[dict[str, Any]] = []
        self._kept_arrays: dict[str, torch.Tensor] = {}

    @property
    def _active(self) -> bool:
        return any(link.pairs for link in self.links)

    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary)
        if not 0 <= self._warmup_epochs < internals.total_epochs(trainer):
            raise ConfigurationError(
                f"CLAR would never start: `warmup_epochs` is {self._warmup_epochs}, "
                f"and `num_epochs` is {internals.total_epochs(trainer)}."
            )
        self._build_links(trainer)
        for link in self.links:
            self._matcher.check(link.source, link.target)
        # Inside the model's forward, the penalty is seen by DDP, accumulation and AMP alike.
        self._hook = trainer.model.register_forward_hook(self._add_penalty)
        internals.clip_with_the_model(trainer, self._transforms, self._fill_transform_gradients)
        if self._recovered:
            self._restore(self._recovered)
        elif self._warmup_epochs == 0:
            self._match(trainer)

    def _build_links(self, trainer: GradientDescentTrainer) -> None:
        source = self._source.find(trainer.model, trainer.data_loader.iter_instances())
        width = source.layer.in_features
        for location in self._targets:
            target = location.find(trainer.model, trainer.data_loader.iter_instances())
            if target.layer is source.layer:
                raise head_error(trainer.model, "the source and a target are the same head")
            if target.layer.in_features != width:
                widths = f"{width} for {source.name}, {target.layer.in_features} for {target.name}"
                raise head_error(trainer.model, f"the heads' widths differ: {widths}")
            self.links.append(Link(source, target, self._transform.construct(width=width)))
        transforms = torch.nn.ModuleList(link.transform for link in self.links)
        self._transforms = transforms.to(source.layer.weight.device)
        group = {"params": list(self._transforms.parameters())}  # a group may be empty
        self._optimizer = torch.optim.Adam([group], lr=self._learning_rate)

    def _match(self, trainer: GradientDescentTrainer) -> None:
        for index, link in enumerate(self.links):
            own = self._matcher.match(link.source, link.target, trainer)
            link.pairs = from_every_process(own)[0]
            self._keep(f"{index}.before", link.vectors())
            lines = [
                f"\n  {link.target.name} {pair['target']:<14} ~ {link.source.name} "
                f"{pair['source']:<14} cost {pair['cost']:.3f}"
                for pair in link.describe()["pairs"]
            ]
            level = logging.INFO if lines or self._matcher.keep == 0 else logging.WARNING
            logger.log(level, "CLAR matched %d label pairs:%s", len(lines), "".join(lines))
            if self._start is not None:
                with torch.no_grad():
                    self._start(link)

    def _penalty(self) -> torch.Tensor:
        return torch.stack([link.penalty() for link in self.links]).sum()

    def _add_penalty(self, model: torch.nn.Module, inputs: Any, outputs: dict[str, Any]) -> None:
        if model.training and self._active and "loss" in outputs:
            outputs["loss"] = outputs["loss"] + self._weight * self._penalty()

    def _fill_transform_gradients(self) -> None:
        """
        They depend on the weights alone. Computed apart, they are the same in every process and
        carry no factor from accumulation or loss scaling.
        """
        if not self._active:
            return
        parameters = list(self._transforms.parameters())
        penalty = self._penalty()
        self._step_penalties.append(penalty.item())
        if parameters:
            gradients = torch.autograd.grad(self._weight * penalty, parameters)
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient

    def on_batch(
        self, *args: Any, is_training: bool, batch_grad_norm: float | None = None, **kwargs: Any
    ) -> None:
        # When mixed precision overflows, clipping by the norm has spoilt these gradients too.
        if is_training and self._active and math.isfinite(batch_grad_norm or 0):
            self._optimizer.step()

    def on_epoch(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if self._step_penalties:
            mean = statistics.fmean(self._step_penalties)
            self._epoch_penalties[str(epoch)] = mean
            self._step_penalties = []
            logger.info("CLAR penalty in epoch %d: %.6f", epoch, mean)
        if epoch + 1 == self._warmup_epochs:
            self._match(trainer)
        if epoch < self._warmup_epochs and self._matcher.keep != 0:
            internals.forget_best_epoch(trainer)
        if epoch >= self._warmup_epochs and internals.is_best_epoch(trainer):
            self._kept_links = [link.describe() for link in self.links]
            for index, link in enumerate(self.links):
                self._keep(f"{index}.after", link.vectors())
                self._keep(f"{index}.transform", link.transform.state_dict())

    def on_end(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        self._hook.remove()
        if kwargs.get("metrics") and self._epoch_penalties:
            kwargs["metrics"]["training_clar_penalty"] = [*self._epoch_penalties.values()][-1]
        if is_primary and self._kept_links:
            arrays = {name: tensor.numpy() for name, tensor in self._kept_arrays.items()}
            record = Record(self._kept_links, arrays, self._warmup_epochs, self._epoch_penalties)
            record.write(self.serialization_dir)
        elif is_primary and self._matcher.keep != 0:
            logger.warning("Training ended before a whole epoch with CLAR: no weights have it.")

    def _keep(self, prefix: str, tensors: dict[str, torch.Tensor]) -> None:
        for name, tensor in tensors.items():
            self._kept_arrays[f"{prefix}.{name}"] = tensor.cpu().clone()

    def state_dict(self) -> dict[str, Any]:
        return {
            "pairs": [[list(pair) for pair in link.pairs] for link in self.links],
            "transforms": self._transforms.state_dict(),
            "optimizer": self._optimizer.state_dict(),
            "history": {name: getattr(self, name) for name in _HISTORY},
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._recovered = state_dict  # this comes before `on_start`, so there is no model yet

    def _restore(self, state: dict[str, Any]) -> None:
        for link, pairs in zip(self.links, state["pairs"], strict=True):
            link.pairs = [Pair(*pair) for pair in pairs]
        self._transforms.load_state_dict(state["transforms"])
        self._optimizer.load_state_dict(state["optimizer"])
        for name in _HISTORY:
            setattr(self, name, state["history"][name])


_HISTORY = ("_step_penalties", "_epoch_penalties", "_kept_links", "_kept_arrays")
