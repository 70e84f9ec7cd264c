"""What the callback remembers over a run, for the record and for checkpoints."""

import statistics
from typing import Any

import torch

from clar_allennlp.clar.pairing import HeadPairing
from clar_allennlp.clar.record import Record


class History:
    """Collects the penalties, and the pairings at the first matching and at the best epoch."""

    def __init__(self) -> None:
        # These names are also the keys in checkpoints.
        self._step_penalties: list[float] = []
        self._epoch_penalties: dict[str, float] = {}
        self._kept_links: list[dict[str, Any]] = []
        self._kept_arrays: dict[str, torch.Tensor] = {}

    def add_penalty(self, penalty: float) -> None:
        """Notes the penalty of one training step."""
        self._step_penalties.append(penalty)

    def end_epoch(self, epoch: int) -> float | None:
        """Returns the epoch's mean penalty, or None if no step had one."""
        if self._step_penalties:
            self._epoch_penalties[str(epoch)] = statistics.fmean(self._step_penalties)
            self._step_penalties = []
        return self._epoch_penalties.get(str(epoch))

    def last_penalty(self) -> float | None:
        """Returns the mean penalty of the last epoch that had one."""
        return next(reversed(self._epoch_penalties.values()), None)

    def keep_before(self, pairings: list[HeadPairing]) -> None:
        """Copies the heads' weights as they are at the first matching."""
        for index, pairing in enumerate(pairings):
            self._keep(f"{index}.before", pairing.weights())

    def keep_best(self, pairings: list[HeadPairing]) -> None:
        """Copies the pairs, the heads' weights and the transforms of the best epoch so far."""
        self._kept_links = [pairing.describe() for pairing in pairings]
        for index, pairing in enumerate(pairings):
            self._keep(f"{index}.after", pairing.weights())
            self._keep(f"{index}.transform", pairing.transform.state_dict())

    def _keep(self, prefix: str, tensors: dict[str, torch.Tensor]) -> None:
        for name, tensor in tensors.items():
            self._kept_arrays[f"{prefix}.{name}"] = tensor.detach().cpu().clone()

    def record(self, first_epoch: int, started: bool) -> Record | None:
        """Makes the run's `Record`, or returns None if no epoch with CLAR was ever the best."""
        if not self._kept_links:
            return None
        arrays = {name: tensor.cpu().numpy() for name, tensor in self._kept_arrays.items()}
        return Record(self._kept_links, arrays, first_epoch, self._epoch_penalties, started)

    def state_dict(self) -> dict[str, Any]:
        """Gives all that a checkpoint must hold."""
        return dict(vars(self))

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Takes what `state_dict` gave."""
        vars(self).update(state)
