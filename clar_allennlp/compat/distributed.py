"""Exchanges values between the processes of distributed training."""

from typing import Any, TypeVar

import torch.distributed
from allennlp.common.util import is_distributed

T = TypeVar("T")


def from_every_process(value: T) -> list[T]:
    """Returns each process's value, by rank. All of them must call this at the same point."""
    if not is_distributed():
        return [value]
    values: list[Any] = [None] * torch.distributed.get_world_size()
    torch.distributed.all_gather_object(values, value)
    return values


def with_the_models_own_names(parameters: list[tuple[str, T]]) -> list[tuple[str, T]]:
    """Takes off the `module.` that DistributedDataParallel puts before each parameter's name."""
    if is_distributed() and all(name.startswith("module.") for name, _ in parameters):
        return [(name.removeprefix("module."), value) for name, value in parameters]
    return parameters


def rank() -> int:
    """Returns this process's number in distributed training, and otherwise 0."""
    return torch.distributed.get_rank() if is_distributed() else 0
