"""Says what each epoch trains on, and at which learning rate."""

import logging
import math
from collections.abc import Sequence
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer, TrainerCallback

from clar_allennlp.compat import trainer as internals
from clar_allennlp.data.batching import PolyglotDataLoader, treebank_of
from clar_allennlp.training.weight_average import StageAverage

logger = logging.getLogger(__name__)

_NEVER_CUT_BELOW = 300  # batches of a target in an epoch


@TrainerCallback.register("schedule")
class Schedule(TrainerCallback):
    """
    Trains a `polyglot_srl` model in up to two stages. First the sources train alone, so that
    their heads are a fair witness of what the targets' labels mean. Then the targets start from
    the result. If they have trunks of their own, they train alone and the sources stay as they
    are. If they share the sources' trunk, each of their batches is matched by one of the sources.

    The loader's own `mix` and `batches_per_epoch` come before the shares and lengths set here.

    # Parameters

    targets : The languages that join in the second stage. With none, there is only one stage,
        whose epochs are passes over all the data.
    sources : The languages that came before them, in this run or in an archive.
    warmup_epochs : The length of the first stage. None of its epochs can be the best epoch.
    batch_factor : An epoch of the second stage has batch_factor * sentences ** 0.8 batches of each
        target. More would learn a small corpus by heart.
    max_passes : For a large target, that is cut to so many passes, but not below 300 batches.
    max_treebank_batches : A treebank gets as many batches as its language, but at most so many.
    rate_decay : Each stage raises the learning rate from 0 for `rate_ramp` steps, and then takes
        it down as (the share of the stage that is left) ** rate_decay. Without this option, or
        if the trainer has a `learning_rate_scheduler`, the rate is left alone.
    rate_ramp : The steps of that rise, but at most a twentieth of the stage.
    """

    def __init__(
        self,
        serialization_dir: str,
        targets: Optional[list[str]] = None,
        sources: Optional[list[str]] = None,
        warmup_epochs: int = 0,
        batch_factor: float = 2.5,
        max_passes: float = 3.0,
        max_treebank_batches: int = 40,
        rate_decay: Optional[float] = None,
        rate_ramp: int = 30,
    ) -> None:
        super().__init__(serialization_dir)
        self._targets, self._sources = targets or [], sources or []
        self._warmup_epochs = warmup_epochs
        self._batch_factor = batch_factor
        self._max_passes, self._max_treebank_batches = max_passes, max_treebank_batches
        self._rate_decay, self._rate_ramp = rate_decay, rate_ramp

    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary)
        loader, epochs = trainer.data_loader, internals.total_epochs(trainer)
        if not isinstance(loader, PolyglotDataLoader):
            raise ConfigurationError("The `schedule` callback needs the `polyglot` data loader.")
        self._check(loader.batches_in_a_pass(), epochs)
        unplanned_length = len(loader)  # as the trainer saw it when it was built
        self._stages = [
            s for s in (range(self._warmup_epochs), range(self._warmup_epochs, epochs)) if s
        ]
        model = trainer.model
        trunks = (model.networks[target].trunk for target in self._targets)
        self._apart = bool(self._targets) and model.shared_trunk not in trunks
        self._check_sources(model)
        if self._targets:
            plans = self._first_stage(loader), self._second_stage(loader)
            loader.follow(lambda epoch: plans[epoch >= self._warmup_epochs])
        if self._apart:
            self._of_targets = {
                p for name in self._targets for p in model.networks[name].parameters()
            }
            internals.before_step(trainer, self._rest_other_stage)
        self._steps = [internals.steps_for(trainer, loader.batches_in(e)) for e in range(epochs)]
        built_for = epochs * internals.steps_for(trainer, unplanned_length)
        if internals.scheduler_counts_steps(trainer) and built_for != sum(self._steps):
            raise ConfigurationError(
                "This `learning_rate_scheduler` needs epochs of one length, which two stages lack. "
                "Give `batches_per_epoch`, or leave the rate to the schedule's `rate_decay`."
            )
        lengths = [f"{sum(self._steps[e] for e in stage):,}" for stage in self._stages]
        logger.info("The schedule has %s steps.", " and then ".join(lengths))
        epoch, step = internals.starting_position(trainer)
        if (epoch, step) == (0, 0) and not self._warmup_epochs:
            self._start_targets(trainer)
        self._prepare_step(trainer, epoch, step)

    def _check(self, passes: dict[str, int], epochs: int) -> None:
        if not 0 <= self._warmup_epochs < epochs:
            raise ConfigurationError(
                f"The targets would never be trained: `warmup_epochs` is {self._warmup_epochs}, "
                f"and `num_epochs` is {epochs}."
            )
        needed = self._targets + (self._sources if self._warmup_epochs else [])
        if missing := [language for language in needed if language not in passes]:
            raise ConfigurationError(f"The schedule has no training data for {missing[0]}.")
        if self._warmup_epochs and not (self._sources and self._targets):
            raise ConfigurationError("`warmup_epochs` needs both `sources` and `targets`.")

    def _check_sources(self, model: Any) -> None:
        """Refuses a run whose targets would start from layers that their sources never trained."""
        stored = None if model.initializer is None else model.initializer.stored_languages
        for source in self._sources:
            if source not in model.networks:
                raise ConfigurationError(f"The source {source} has no data, and is in no archive.")
            if model.networks[source].trunk is not model.shared_trunk:
                raise ConfigurationError(
                    f"{source} has layers of its own in the archive, so it can't be a source. "
                    "Name the source that it was trained from."
                )
            starts_at_once = not self._warmup_epochs and (self._apart or stored is not None)
            if starts_at_once and source not in (stored or []):
                raise ConfigurationError(
                    f"The source {source} would be untrained when the targets start from it. "
                    "Give it a first stage with `warmup_epochs`."
                )
        if self._apart and any(weight.requires_grad for weight in model.embedder.parameters()):
            raise ConfigurationError("Targets with trunks of their own can't train the embedder.")

    def _first_stage(self, loader: PolyglotDataLoader) -> dict[str, float]:
        """Returns the batches of each stream in an epoch: a pass over the sources."""
        passes = loader.batches_in_a_pass()
        own = {language: passes[language] for language in self._sources if language in passes}
        return self._with_treebanks(
            _spread(max(sum(own.values()), loader.min_batches), own), passes
        )

    def _second_stage(self, loader: PolyglotDataLoader) -> dict[str, float]:
        """Returns the batches of each stream in an epoch of the second stage."""
        passes, sizes = loader.batches_in_a_pass(), loader.stream_sizes()
        batches = {
            language: min(
                self._batch_factor * sizes[language] ** 0.8,
                max(self._max_passes * passes[language], _NEVER_CUT_BELOW),
            )
            for language in self._targets
        }
        if not self._apart:
            sources = {name: passes[name] for name in self._sources if name in passes}
            batches |= _spread(sum(batches.values()), sources)
        return self._with_treebanks(batches, passes)

    def _with_treebanks(
        self, batches: dict[str, float], passes: dict[str, int]
    ) -> dict[str, float]:
        return batches | {
            treebank_of(language): min(count, self._max_treebank_batches)
            for language, count in batches.items()
            if treebank_of(language) in passes
        }

    def _rest_other_stage(self) -> None:
        """A gradient of zeros, as from DDP or a penalty, would still let momentum and decay act."""
        for group in self.trainer.optimizer.param_groups:
            for parameter in group["params"]:
                if (parameter in self._of_targets) == self._in_warmup:
                    parameter.grad = None

    def on_batch(
        self,
        trainer: GradientDescentTrainer,
        batch_inputs: Any,
        batch_outputs: Any,
        batch_metrics: Any,
        epoch: int,
        batch_number: int,
        is_training: bool,
        **kwargs: Any,
    ) -> None:
        if is_training:
            if self._targets and (epoch, batch_number) == (self._warmup_epochs, 1):
                internals.restart_weight_average(trainer)  # it holds the targets' random weights
            self._prepare_step(trainer, epoch, batch_number)

    def on_epoch(
        self, trainer: GradientDescentTrainer, metrics: dict[str, Any], epoch: int, **kwargs: Any
    ) -> None:
        if epoch < self._warmup_epochs:
            internals.forget_best_epoch(trainer)
        if epoch + 1 == self._warmup_epochs:
            self._start_targets(trainer)
        self._prepare_step(trainer, epoch + 1, 0)

    def _start_targets(self, trainer: GradientDescentTrainer) -> None:
        average = internals.weight_average(trainer)
        if average is not None and self._warmup_epochs:
            average.assign_average_value()  # for good: it is the first stage's result
        for target in self._targets:
            trainer.model.start_language(target, next(iter(self._sources), None))

    def _prepare_step(self, trainer: GradientDescentTrainer, epoch: int, step: int) -> None:
        """Sets the rate and the average for what follows so many steps of the epoch."""
        self._in_warmup = epoch < self._warmup_epochs
        stage: Sequence[int] = next((s for s in self._stages if epoch in s), self._stages[-1])
        done = sum(self._steps[e] for e in stage if e < epoch) + step
        total = sum(self._steps[e] for e in stage)
        if isinstance(average := internals.weight_average(trainer), StageAverage):
            average.steps_in_stage = done
        if self._rate_decay is not None and not internals.has_rate_scheduler(trainer):
            rising = (done + 1) / max(min(self._rate_ramp, total / 20), 1)
            factor = min(rising, max(1 - done / total, 0) ** self._rate_decay)
            for group in trainer.optimizer.param_groups:
                group["lr"] = factor * group.setdefault("initial_lr", group["lr"])


def _spread(batches: float, sizes: dict[str, int]) -> dict[str, float]:
    """Divides batches by the square root of each language's size, which favours small ones."""
    roots = {language: math.sqrt(size) for language, size in sizes.items()}
    return {language: batches * root / sum(roots.values()) for language, root in roots.items()}
