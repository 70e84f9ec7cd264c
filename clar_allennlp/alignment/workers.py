"""Spreads one pass over a corpus across processes, and shows how far it has come."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, TypeVar

from more_itertools import spy
from tqdm import tqdm

T = TypeVar("T")
R = TypeVar("R")

CHUNK_PAIRS = 500  # how many sentence pairs a process takes at a time

_job: Callable[[Any], Any]  # set in each worker


def in_order(job: Callable[[T], R], items: Iterable[T], processes: int) -> Iterator[R]:
    """
    Yields `job(item)` for each item in order, using up to that many worker processes.

    Unlike `Executor.map`, it reads only a little ahead, and sends `job` to each worker only once.
    The workers end with this process, however that ends.
    """
    first_items, items = spy(items, processes)
    if len(first_items) < 2:
        yield from map(job, items)
        return
    with ProcessPoolExecutor(len(first_items), initializer=_start, initargs=(job,)) as pool:
        waiting: deque[Future[R]] = deque()
        for item in items:
            waiting.append(pool.submit(_run, item))
            if len(waiting) > 2 * processes:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def progress(title: str, size: int | None) -> tqdm:
    """Makes a bar that counts sentence pairs. It shows on a terminal only, and after a second."""
    return tqdm(desc=title, total=size, unit=" pairs", disable=None, leave=False, delay=1)


def _start(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process reports it
    threading.Thread(target=_exit_with_main_process, daemon=True).start()


def _exit_with_main_process() -> None:
    """A killed process can't stop its workers, which would wait for their next item forever."""
    main_process = multiprocessing.parent_process()
    assert main_process is not None
    main_process.join()
    os._exit(1)


def _run(item: Any) -> Any:
    return _job(item)
