"""Spreads one pass over a corpus across processes."""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, TypeVar

from more_itertools import spy

T = TypeVar("T")
R = TypeVar("R")

_job: Callable[[Any], Any]


def in_order(job: Callable[[T], R], items: Iterable[T], processes: int) -> Iterator[R]:
    """Like `Executor.map`, but it reads only a little ahead, and sends `job` only once."""
    start, items = spy(items, processes)
    if len(start) < 2:
        yield from map(job, items)
        return
    with ProcessPoolExecutor(len(start), initializer=_start, initargs=(job,)) as pool:
        waiting: deque[Future[R]] = deque()
        for item in items:
            waiting.append(pool.submit(_run, item))
            if len(waiting) > 2 * processes:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _start(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process reports it


def _run(item: Any) -> Any:
    return _job(item)
