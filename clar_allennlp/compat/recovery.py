"""Makes `allennlp train --recover` end exactly as an unbroken run would."""

import random
from pathlib import Path
from typing import Any

import numpy
import torch
from allennlp.training import GradientDescentTrainer, TrainerCallback

from clar_allennlp.compat.distributed import rank


@TrainerCallback.register("exact_recovery")
class ExactRecovery(TrainerCallback):
    """
    Checkpoints hold no random state, and those of distributed runs hold only the first process's
    state. So the generators are seeded from the position in training, which needs no storing.
    Also closes the moments at which a kill leaves half a checkpoint or a stale `best.th`.
    """

    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary)
        if getattr(trainer, "_recovers_exactly", False):
            return
        trainer._recovers_exactly = True
        _seed_by_position(trainer)
        if (average := trainer._moving_average) is not None:
            # A recovered average would go on following the checkpoint's copy of the parameters.
            live = dict(trainer._pytorch_model.named_parameters())
            average._parameters = [(name, live[name]) for name, _ in average._parameters]
        if trainer._checkpointer is not None and not trainer._checkpointer.state_is_sharded:
            _write_whole_checkpoints(trainer._checkpointer)
            if trainer._start_after_epochs_completed:
                _finish_interrupted_epoch(trainer, is_primary)


def _seed_by_position(trainer: GradientDescentTrainer) -> None:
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


def _save_whole(state: Any, path: str) -> None:
    partial = Path(path + ".partial")
    torch.save(state, partial)
    partial.replace(path)


def _write_whole_checkpoints(checkpointer: Any) -> None:
    save_checkpoint = checkpointer.save_checkpoint

    def save(trainer: GradientDescentTrainer) -> None:
        checkpoint = trainer.get_checkpoint_state()
        if checkpoint is not None:
            state = checkpoint.trainer_state
            position = state["epochs_completed"], state["batches_in_epoch_completed"]
            # The model's file announces a checkpoint, so it comes last.
            _save_whole(state, checkpointer._training_state_path(*position))
            _save_whole(checkpoint.model_state, checkpointer._model_state_path(*position))
        save_checkpoint(trainer)  # finds both files there, and only clears old ones away

    checkpointer.save_checkpoint = save


def _finish_interrupted_epoch(trainer: GradientDescentTrainer, is_primary: bool) -> None:
    """The trainer writes `best.th` and looks at its patience only after the checkpoint."""
    best = Path(trainer._serialization_dir, "best.th")
    tracker, average = trainer._metric_tracker, trainer._moving_average
    if tracker.is_best_so_far() and not trainer._start_after_batches_in_epoch_completed:
        if average is not None:
            average.assign_average_value()
        if is_primary:
            _save_whole(trainer.model.state_dict(), str(best))
        if average is not None:
            average.restore()
        trainer._best_model_filename = str(best)
    elif best.exists():
        trainer._best_model_filename = str(best)
    if tracker.should_stop_early():
        trainer._num_epochs = trainer._start_after_epochs_completed
