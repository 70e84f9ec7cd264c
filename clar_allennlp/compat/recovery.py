"""The private parts of AllenNLP's trainer that exact recovery has to reach."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import torch
from allennlp.training import GradientDescentTrainer, TrainerCallback

from clar_allennlp.compat.distributed import rank

Save = Callable[[Any, str | Path], None]  # as `torch.save`


def ensure_callback(trainer: GradientDescentTrainer, kind: type[TrainerCallback]) -> None:
    """Adds a callback that is absent, at the end: a checkpoint knows callbacks by position."""
    if not any(isinstance(callback, kind) for callback in trainer._callbacks):
        trainer._callbacks = [*trainer._callbacks, kind(trainer._serialization_dir)]


def reattach_weight_average(trainer: GradientDescentTrainer) -> None:
    """Moves a recovered average to the model's device, and makes it follow the live weights."""
    if (average := trainer._moving_average) is None:
        return
    live = dict(trainer._pytorch_model.named_parameters())
    average._parameters = [(name, live[name]) for name, _ in average._parameters]
    for tensors in average._shadows, average._backups:
        tensors.update({name: tensor.to(live[name].device) for name, tensor in tensors.items()})


def seed_by_position(trainer: GradientDescentTrainer) -> None:
    """Seeds the generators before each epoch and each step, from their numbers and the rank."""
    seed = torch.initial_seed()
    train_epoch, batch_outputs = trainer._train_epoch, trainer.batch_outputs
    seeded_step = -1

    def reseed(*position: int) -> None:
        state = numpy.random.SeedSequence([seed, rank(), *position]).generate_state(1)
        torch.default_generator.manual_seed(int(state[0]))
        if trainer.cuda_device.type == "cuda":
            torch.cuda.manual_seed(int(state[0]))

    def seeded_epoch(epoch: int) -> dict[str, float]:
        reseed(0, epoch)
        random.seed(torch.initial_seed())
        numpy.random.seed(torch.initial_seed())
        return train_epoch(epoch)

    def seeded_batch(batch: Any, for_training: bool) -> dict[str, torch.Tensor]:
        nonlocal seeded_step
        if for_training and seeded_step != trainer._total_batches_completed:
            seeded_step = trainer._total_batches_completed
            reseed(1, seeded_step)
            # torch 1 keeps old gradients as zeros, which Adam acts on and no checkpoint holds.
            trainer.model.zero_grad(set_to_none=True)
        return batch_outputs(batch, for_training)

    trainer._train_epoch, trainer.batch_outputs = seeded_epoch, seeded_batch


def has_whole_checkpoints(trainer: GradientDescentTrainer) -> bool:
    """Whether the trainer writes checkpoints, and each of them in a single process."""
    return trainer._checkpointer is not None and not trainer._checkpointer.state_is_sharded


def save_checkpoints_with(trainer: GradientDescentTrainer, save_whole: Save) -> None:
    """Makes the checkpointer write its two files with `save_whole`, and in a safe order."""
    checkpointer = trainer._checkpointer
    save_checkpoint = checkpointer.save_checkpoint

    def save(trainer: GradientDescentTrainer) -> None:
        checkpoint = trainer.get_checkpoint_state()
        if checkpoint is not None:
            state = checkpoint.trainer_state
            position = state["epochs_completed"], state["batches_in_epoch_completed"]
            # The model's file announces a checkpoint, so it comes last.
            save_whole(state, checkpointer._training_state_path(*position))
            save_whole(checkpoint.model_state, checkpointer._model_state_path(*position))
        save_checkpoint(trainer)  # finds both files there, and only clears old ones away

    checkpointer.save_checkpoint = save


def finish_interrupted_epoch(trainer: GradientDescentTrainer, save_whole: Save | None) -> None:
    """
    Does what the trainer does only after an epoch's checkpoint: it writes `best.th`, and looks at
    its patience. Only the process that writes is given `save_whole`.
    """
    if not trainer._start_after_epochs_completed:
        return
    best = Path(trainer._serialization_dir, "best.th")
    tracker, average = trainer._metric_tracker, trainer._moving_average
    if tracker.is_best_so_far() and not trainer._start_after_batches_in_epoch_completed:
        if average is not None:
            average.assign_average_value()
        if save_whole is not None:
            save_whole(trainer.model.state_dict(), best)
        if average is not None:
            average.restore()
        trainer._best_model_filename = str(best)
    elif best.exists():
        trainer._best_model_filename = str(best)
    if tracker.should_stop_early():
        trainer._num_epochs = trainer._start_after_epochs_completed
