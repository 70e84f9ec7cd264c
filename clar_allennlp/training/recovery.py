"""Makes `allennlp train --recover` end exactly as an unbroken run would."""

from pathlib import Path
from typing import Any

import torch
from allennlp.training import GradientDescentTrainer, TrainerCallback

from clar_allennlp.compat import recovery as internals
from clar_allennlp.files import atomic_path


@TrainerCallback.register("exact_recovery")
class ExactRecovery(TrainerCallback):
    """
    Makes a run that was killed and recovered end with the same weights as an unbroken one.
    A `polyglot_srl` model always trains with this callback; any other model may list it.

    Checkpoints hold no random state, and those of distributed runs hold only the first process's
    state. So this reseeds the generators of torch, NumPy and `random`, from the run's seed and
    the position in training, which needs no storing. It also closes the moments at which a kill
    leaves half a checkpoint or a stale `best.th`.
    """

    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary)
        internals.seed_by_position(trainer)
        internals.reattach_weight_average(trainer)
        if internals.has_whole_checkpoints(trainer):
            internals.save_checkpoints_with(trainer, _save_whole)
            internals.finish_interrupted_epoch(trainer, _save_whole if is_primary else None)


def _save_whole(state: Any, path: str | Path) -> None:
    with atomic_path(path) as staged:
        torch.save(state, staged)
