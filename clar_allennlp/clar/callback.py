"""The trainer callback that says when CLAR does what: warm up, match, start, then penalise."""

import logging
from typing import Any, Optional, Union

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer, TrainerCallback
from torch.utils.hooks import RemovableHandle

from clar_allennlp.clar.given_pairs import add_given_pairs
from clar_allennlp.clar.heads import HeadLocation, find_heads
from clar_allennlp.clar.history import History
from clar_allennlp.clar.loss import ClarLoss
from clar_allennlp.clar.matchers import Matcher, Pair, WeightMatcher
from clar_allennlp.clar.matching import match_target, needs_matcher
from clar_allennlp.clar.observation import observe, observing_once
from clar_allennlp.clar.pairing import HeadPairing
from clar_allennlp.clar.penalties import Penalty, RowPenalty
from clar_allennlp.clar.starts import HeadStart
from clar_allennlp.clar.transforms import Transform
from clar_allennlp.compat import trainer as internals

logger = logging.getLogger(__name__)


@TrainerCallback.register("clar")
class ClarCallback(TrainerCallback):
    """
    Pairs the labels of a model's target heads with those of its source heads after a warm-up, and
    from then on adds a penalty on the pairs to the loss.

    The defaults are the paper's method. Nothing of CLAR enters the model, so the trained model is
    an ordinary one. The pairs are written beside it, as a `Record`.

    # Parameters

    source : The head that has plenty of data, or a list of such heads.
    targets : The heads that learn from the sources.
    matcher : Finds the pairs. By default, it compares the heads' rows.
    transform : Maps a target's rows to a source's before the penalty. By default, it is affine.
    start : Sets each target head from its pairs, just after matching. By default, nothing does.
    warmup_epochs : The number of epochs before matching or, below 1, their share of all epochs.
        None of them can be the best epoch.
    weight : The factor on the penalty, the paper's λ.
    learning_rate : The rate of the transforms' own Adam.
    penalty : What the pairs add to the loss. By default, the squared distance between their rows.
    pairs : For each target's name, the pairs that the user knows: a mapping from target label to
        source label, or the path of a table of them. The matcher pairs the other labels.
    encoding : The encoding of those tables.
    source_only_warmup : Whether the targets' heads pass no gradient during the warm-up.
    match_every_epoch : Whether to match anew after each later epoch, ahead of its validation.
    """

    def __init__(
        self,
        serialization_dir: str,
        source: Union[HeadLocation, list[HeadLocation]],
        targets: list[HeadLocation],
        matcher: Optional[Matcher] = None,
        transform: Optional[Lazy[Transform]] = None,
        start: Optional[HeadStart] = None,
        warmup_epochs: Union[int, float] = 2,
        weight: float = 0.1,
        learning_rate: float = 1e-3,
        penalty: Optional[Penalty] = None,
        pairs: Optional[dict[str, Any]] = None,
        encoding: str = "utf-8",
        source_only_warmup: bool = False,
        match_every_epoch: bool = False,
    ) -> None:
        super().__init__(serialization_dir)
        self._sources = source if isinstance(source, list) else [source]
        self._targets = targets
        self._matcher = matcher or WeightMatcher()
        self._transform = transform or Lazy(Transform)
        self._start = start
        self._warmup = warmup_epochs
        self._weight = weight
        self._learning_rate = learning_rate
        self._penalty = penalty or RowPenalty()
        self._given, self._encoding = pairs or {}, encoding
        self._source_only_warmup = source_only_warmup
        self._match_every_epoch = match_every_epoch
        self._expects_pairs = self._matcher.keep != 0 or any(self._given.values())
        self._by_target: list[list[HeadPairing]] = []
        self._history = History()
        self._warmup_hooks: list[RemovableHandle] = []
        self._recovered: dict[str, Any] = {}

    @property
    def pairings(self) -> list[HeadPairing]:
        """Lists each target with each source, once training has started."""
        return [pairing for pairings in self._by_target for pairing in pairings]

    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary)
        self._warmup_epochs = _whole_epochs(self._warmup, internals.total_epochs(trainer))
        self._build_pairings(trainer)
        self._loss = ClarLoss(
            trainer,
            self.pairings,
            self._penalty,
            self._weight,
            self._learning_rate,
            on_step=self._history.add_penalty,
        )
        if self._source_only_warmup and internals.recovered_epochs(trainer) < self._warmup_epochs:
            self._warmup_hooks = [pairings[0].target.mute() for pairings in self._by_target]
        if self._match_every_epoch:
            internals.before_validation(trainer, lambda epoch: self._match_again(trainer, epoch))
        if self._recovered:
            self._restore(self._recovered)
        elif self._warmup_epochs == 0:
            self._end_warmup(trainer)

    def _build_pairings(self, trainer: GradientDescentTrainer) -> None:
        """Raises now whatever would otherwise fail after the warm-up."""
        names = [target.name for target in self._targets]
        if unknown := [name for name in self._given if name not in names]:
            raise ConfigurationError(
                f"CLAR: {unknown[0]!r} in `pairs` is not the name of a target. Write "
                f"pairs: {{{names[0]!r}: {{TARGET_LABEL: SOURCE_LABEL}}}}, with a name of {names}."
            )
        sources, targets = find_heads(trainer, self._sources, self._targets)
        for target in targets:
            width = target.layer.in_features
            pairings = [
                HeadPairing(source, target, self._transform.construct(width=width))
                for source in sources
            ]
            add_given_pairs(pairings, self._given.get(target.name) or {}, self._encoding)
            for source in sources if needs_matcher(pairings) else []:
                self._matcher.check(source, target)
            self._by_target.append(pairings)

    def _end_warmup(self, trainer: GradientDescentTrainer) -> None:
        for hook in self._warmup_hooks:
            hook.remove()
        self._history.keep_before(self.pairings)
        for pairings in self._by_target:
            self._match(pairings, trainer, first=True)

    def _match_again(self, trainer: GradientDescentTrainer, epoch: int) -> None:
        for pairings in self._by_target if epoch >= self._warmup_epochs else []:
            self._match(pairings, trainer, first=False)

    def _match(
        self, pairings: list[HeadPairing], trainer: GradientDescentTrainer, first: bool
    ) -> None:
        target = pairings[0].target
        with observing_once(target):
            if self._start is not None:
                observe(target, trainer)  # the report judges a start's pairs by this evidence
            match_target(pairings, self._matcher, trainer)
            if self._start is not None:
                with torch.no_grad():
                    (self._start if first else self._start.again)(pairings, trainer)
        lines = [f"\n  {line}" for pairing in pairings for line in pairing.lines()]
        level = logging.WARNING if self._expects_pairs and not lines else logging.INFO
        logger.log(level, "CLAR matched %d label pairs:%s", len(lines), "".join(lines))

    def on_batch(
        self, *args: Any, is_training: bool, batch_grad_norm: float | None = None, **kwargs: Any
    ) -> None:
        if is_training:
            self._loss.step(batch_grad_norm)

    def on_epoch(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if (penalty := self._history.end_epoch(epoch)) is not None:
            logger.info("CLAR penalty in epoch %d: %.6f", epoch, penalty)
        if epoch + 1 == self._warmup_epochs:
            self._end_warmup(trainer)
        if epoch < self._warmup_epochs and self._expects_pairs:
            internals.forget_best_epoch(trainer)
        if epoch >= self._warmup_epochs and internals.is_best_epoch(trainer):
            with internals.weights_to_archive(trainer):
                self._history.keep_best(self.pairings)

    def on_end(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        self._loss.detach()
        for hook in self._warmup_hooks:
            hook.remove()
        if kwargs.get("metrics") and (penalty := self._history.last_penalty()) is not None:
            kwargs["metrics"]["training_clar_penalty"] = penalty
        record = self._history.record(self._warmup_epochs, started=self._start is not None)
        if is_primary and record is not None:
            record.write(self.serialization_dir)
        elif is_primary and self._expects_pairs:
            logger.warning("Training ended before a whole epoch with CLAR: no weights have it.")

    def state_dict(self) -> dict[str, Any]:
        return {
            "pairs": [[list(pair) for pair in each.pairs] for each in self.pairings],
            "outdone": [[list(pair) for pair in each.outdone] for each in self.pairings],
            "evidence": [each.evidence for each in self.pairings],
            "transforms": self._loss.transforms.state_dict(),
            "optimizer": self._loss.optimizer.state_dict(),
            "history": self._history.state_dict(),
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._recovered = state_dict  # this comes before `on_start`, so there is no model yet

    def _restore(self, state: dict[str, Any]) -> None:
        for index, pairing in enumerate(self.pairings):
            pairing.pairs = [Pair(*pair) for pair in state["pairs"][index]]
            if "evidence" in state:  # checkpoints of version 0.1 have neither of these
                pairing.outdone = [Pair(*pair) for pair in state["outdone"][index]]
                pairing.evidence = state["evidence"][index]
        self._loss.transforms.load_state_dict(state["transforms"])
        self._loss.optimizer.load_state_dict(state["optimizer"])
        self._history.load_state_dict(state["history"])


def _whole_epochs(warmup: float, total: int) -> int:
    """Turns the option `warmup_epochs` into a number that leaves CLAR at least one epoch."""
    if 0 < warmup < 1:
        return min(max(round(warmup * total), 1), total - 1)
    if warmup not in range(total):
        raise ConfigurationError(
            f"CLAR would never start: `warmup_epochs` is {warmup}, and `num_epochs` is {total}. "
            "Give a whole number below that, or a share between 0 and 1."
        )
    return int(warmup)
