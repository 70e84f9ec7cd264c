"""The parts of AllenNLP's trainer that have no public interface."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import signature
from typing import Any

import torch
from allennlp.training import GradientDescentTrainer


def total_epochs(trainer: GradientDescentTrainer) -> int:
    """Returns the number of epochs that the config asks for."""
    return trainer._num_epochs


def validation_loader(trainer: GradientDescentTrainer) -> Any:
    """Returns the loader of the validation data, or None."""
    return trainer._validation_data_loader


def forget_best_epoch(trainer: GradientDescentTrainer) -> None:
    """Makes the next epoch the best so far, and lets patience start again."""
    trainer._metric_tracker._best_so_far = None
    trainer._metric_tracker._epochs_with_no_improvement = 0


def is_best_epoch(trainer: GradientDescentTrainer) -> bool:
    """Says whether the epoch that just ended was validated, and is the best so far."""
    return trainer._should_validate_this_epoch and trainer._metric_tracker.is_best_so_far()


def clip_with_the_model(
    trainer: GradientDescentTrainer, module: torch.nn.Module, fill_gradients: Callable[[], None]
) -> None:
    """
    Makes `module` part of the model just while gradients are clipped, so that one norm covers
    both. If it stayed, its weights would enter the archive, which would then fail to load.
    """

    def including_module(method: Callable[[], Any], before: Callable[[], None]) -> Any:
        def call() -> Any:
            before()
            trainer.model.add_module("_clipped_too", module)
            try:
                return method()
            finally:
                del trainer.model._clipped_too

        return call

    trainer.rescale_gradients = including_module(trainer.rescale_gradients, fill_gradients)
    trainer.clip_gradient = including_module(trainer.clip_gradient, lambda: None)


def recovered_epochs(trainer: GradientDescentTrainer) -> int:
    """Says how many whole epochs the recovered checkpoint holds. A fresh run has none."""
    return trainer._start_after_epochs_completed


def before_validation(trainer: GradientDescentTrainer, action: Callable[[int], None]) -> None:
    """Calls `action` with the epoch's number between its last step and its validation."""
    train_epoch = trainer._train_epoch

    def train_and_act(epoch: int) -> dict[str, float]:
        metrics = train_epoch(epoch)
        if epoch >= recovered_epochs(trainer):  # the trainer runs idly through the earlier ones
            action(epoch)
        return metrics

    trainer._train_epoch = train_and_act


def steps_for(trainer: GradientDescentTrainer, batches: int) -> int:
    """Returns how many steps the optimizer takes in an epoch of so many batches."""
    return -(-batches // trainer._num_gradient_accumulation_steps)


def starting_position(trainer: GradientDescentTrainer) -> tuple[int, int]:
    """Returns the epochs, and the steps of the next one, that a recovered run has behind it."""
    return trainer._start_after_epochs_completed, trainer._start_after_batches_in_epoch_completed


def weight_average(trainer: GradientDescentTrainer) -> Any:
    """Returns the trainer's `moving_average`, or None."""
    return trainer._moving_average


@contextmanager
def weights_to_archive(trainer: GradientDescentTrainer) -> Iterator[None]:
    """Gives the model the weights that the trainer would keep: the moving average, if any."""
    average = weight_average(trainer)
    if average is not None:
        average.assign_average_value()
    try:
        yield
    finally:
        if average is not None:
            average.restore()


def restart_weight_average(trainer: GradientDescentTrainer) -> None:
    """Makes any `moving_average` forget all but the present weights."""
    if (average := weight_average(trainer)) is not None:
        for name, parameter in average._parameters:
            average._shadows[name].copy_(parameter.detach())


def scheduler_counts_steps(trainer: GradientDescentTrainer) -> bool:
    """Says whether the `learning_rate_scheduler` was built for a fixed length of an epoch."""
    scheduler = trainer._learning_rate_scheduler
    return scheduler is not None and "num_steps_per_epoch" in signature(type(scheduler)).parameters


def has_rate_scheduler(trainer: GradientDescentTrainer) -> bool:
    """Whether the config gave the trainer a `learning_rate_scheduler`."""
    return trainer._learning_rate_scheduler is not None


def before_step(trainer: GradientDescentTrainer, action: Callable[[], None]) -> None:
    """Calls `action` just before each step of the optimizer. torch 1 has no hook for that."""
    step = trainer.optimizer.step

    def act_and_step(*args: Any, **kwargs: Any) -> Any:
        action()
        return step(*args, **kwargs)

    trainer.optimizer.step = act_and_step
