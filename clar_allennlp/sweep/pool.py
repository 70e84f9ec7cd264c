"""Gives each unfinished run a process, so that no crash or leak reaches the next one."""

import gc
import importlib
import multiprocessing
import os
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from filelock import FileLock
from more_itertools import map_reduce, unique_everseen

from clar_allennlp.files import UserError
from clar_allennlp.sweep.plan import Run, Sweep
from clar_allennlp.sweep.store import RunFolder

_MODULES = (
    "clar_allennlp.plugin",
    "clar_allennlp.sweep.worker",
    "transformers.models.bert.modeling_bert",  # loaded lazily, so else once in every run
)
_MAX_ERROR_CHARACTERS = 500
_ASK_ONLY_NVML = "PYTORCH_NVML_BASED_CUDA_CHECK"


@dataclass
class Outcome:
    """How long a run's process took, and why it failed, if it did."""

    run: Run
    seconds: float
    error: str | None


def unfinished(sweep: Sweep, runs_folder: Path) -> list[Run]:
    """Returns one run for each distinct config, with the evaluations of all that share it."""
    runs = []
    for same in map_reduce(sweep.runs, lambda run: run.key).values():
        run = copy(same[0])
        evaluations = (evaluation for other in same for evaluation in other.evaluations)
        run.evaluations = list(unique_everseen(evaluations, lambda evaluation: evaluation.key))
        if not all(map(RunFolder.of(run, runs_folder).has, run.evaluations)):
            runs.append(run)
    return runs


def execute(
    runs: Sequence[Run], runs_folder: Path, jobs: int, packages: Sequence[str] = ()
) -> Iterator[Outcome]:
    """Yields each run as it ends. `packages` register a user's own components."""
    runs_folder.mkdir(parents=True, exist_ok=True)
    context, threads = _prepare(packages)
    threads = max(threads // min(jobs, len(runs)), 1)
    waiting = list(reversed(runs))
    active: dict[Any, tuple[Any, Run, float]] = {}
    try:
        while waiting or active:
            while waiting and len(active) < jobs:
                run = waiting.pop()
                receiver, sender = context.Pipe(duplex=False)
                arguments = run, RunFolder.of(run, runs_folder), threads, packages, sender
                process = context.Process(target=_work, args=arguments)
                process.start()
                sender.close()  # so that the death of the process ends the pipe
                active[receiver] = process, run, time.monotonic()
            for receiver in wait(list(active)):
                process, run, start = active.pop(receiver)
                yield Outcome(run, time.monotonic() - start, _error(process, receiver))
    finally:
        for process, _, _ in active.values():
            process.kill()
            process.join()


def _prepare(packages: Sequence[str]) -> tuple[Any, int]:
    """Imports once what forked processes then share. Returns their context, and the threads."""
    # Otherwise merely asking for a GPU during an import would spoil CUDA in every fork.
    # A run needs the true answer, since NVML also counts a GPU whose driver is too old.
    os.environ[_ASK_ONLY_NVML] = "1"
    try:
        _import(packages)
    finally:
        del os.environ[_ASK_ONLY_NVML]
    import torch

    # Windows has no fork, and macOS's system libraries don't survive one.
    can_fork = sys.platform == "linux" and not torch.cuda.is_initialized()
    return multiprocessing.get_context("fork" if can_fork else "spawn"), torch.get_num_threads()


def _import(packages: Sequence[str]) -> None:
    for name in _MODULES:
        importlib.import_module(name)
    from allennlp.common.util import import_module_and_submodules

    for name in packages:
        try:
            import_module_and_submodules(name)
        except ModuleNotFoundError as error:
            raise UserError(f"--include-package {name}: {error}") from None


def _error(process: Any, receiver: Any) -> str | None:
    with receiver:
        try:
            return receiver.recv()
        except EOFError:
            process.join()
            return f"its process died with exit code {process.exitcode}"
        finally:
            process.join()


def _work(
    run: Run, folder: RunFolder, threads: int, packages: Sequence[str], sender: Connection
) -> None:
    gc.freeze()  # collecting the imported objects would be slow, and would copy their pages
    # Another sweep may be at this run. Its results are then ready when the lock is free.
    with FileLock(folder.lock):
        sys.stdout = sys.stderr = log = folder.log.open("a", buffering=1, encoding="utf-8")
        for descriptor in (1, 2):
            os.dup2(log.fileno(), descriptor)
        try:
            _import(packages)  # for a process that was not forked
            import torch

            from clar_allennlp.sweep.worker import complete

            torch.set_num_threads(threads)
            complete(run, folder)
        except Exception as error:
            traceback.print_exc()
            kind = "" if isinstance(error, UserError) else f"{type(error).__name__}: "
            sender.send(" ".join(f"{kind}{error}".split())[:_MAX_ERROR_CHARACTERS])
        else:
            sender.send(None)
