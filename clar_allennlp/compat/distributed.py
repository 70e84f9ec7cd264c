"""Exchanges values between the processes of distributed training."""

from typing import Any, TypeVar

import torch.distributed
from allennlp.common.util import is_distributed

T = TypeVar("T")


def from_every_process(value: T) -> list[T]:
    """Each process's value, by rank. All of them must call this at the same point."""
    if not is_distributed():
        return [value]
    values: list[Any] = [None] * torch.distributed.get_world_size()
    torch.distributed.all_gather_object(values, value)
    return values


def rank() -> int:
    return torch.distributed.get_rank() if is_distributed() else 0
