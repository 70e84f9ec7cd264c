"""Shares batches out among the CPU's cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")


def thread_count() -> int:
    """Returns `$OMP_NUM_THREADS`, which torch obeys too, or else the number of usable cores."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads(work: Callable[[_Batch], _Result], batches: Sequence[_Batch]) -> list[_Result]:
    """Returns the result of each batch, in order. The work must mostly be outside Python."""
    threads = min(thread_count(), len(batches))
    if threads <= 1:
        return [work(batch) for batch in batches]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, batches))
