"""Processes of their own for torch, which clashes with FAISS over OpenMP when they share one."""

import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Self, TypeVar

from loky import ProcessPoolExecutor, cpu_count

from kgcopy.logs import PACKAGES, log_to_stderr
from warehouse.stages import Inputs, make_stage

T = TypeVar("T")


class Workers:
    """Unlike multiprocessing's, these do not import the caller's script again, so it needs no `__main__` guard."""

    def __init__(self, count: int = 1, threads: int | None = None) -> None:
        self._lifelines = Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(
            max_workers=count,
            initializer=_start,
            initargs=(self._lifelines[0], logging.getLogger(PACKAGES[0]).getEffectiveLevel()),
            env=None if threads is None else {"OMP_NUM_THREADS": str(threads)},
        )

    @classmethod
    def one_a_core(cls, most: int) -> Self:
        """Independent jobs use the cores better than one job's threads do."""
        count = min(cpu_count(), most)
        return cls(count, cpu_count() // count)

    def make(self, parent: Path, name: str, make: Callable[[Path, *Inputs], object], *inputs: *Inputs) -> Future[Path]:
        """`make_stage`, in a worker."""
        return self.submit(make_stage, parent, name, make, *inputs)

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        return self._executor.submit(function, *arguments)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._executor.shutdown(kill_workers=failure is not None)


def _start(lifeline: Any, log_level: int) -> None:
    log_to_stderr(log_level)
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()


def _exit_with_parent(lifeline: Any) -> None:
    # An orphan would go on writing into the stage that a rerun is resuming.
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)
