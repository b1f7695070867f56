"""The pool of worker processes. torch runs only in these, as it clashes with FAISS over OpenMP when they share one."""

import gc
import itertools
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Self, TypeVar

from loky import ProcessPoolExecutor, cpu_count

from kgcopy.runtime.lifeline import DIED, Lifeline, interrupts_held
from warehouse.errors import JobError
from warehouse.garbage import collector_paused
from warehouse.store.stages import Inputs, is_made, make_stage, stage_folder

T = TypeVar("T")

TASKS_A_FULL_COLLECTION = 1_000
# Keep freed arrays, or each step would fault their pages in again, and use huge pages, which suit large dictionaries.
MALLOC_SETTINGS = ":".join(
    f"glibc.malloc.{setting}" for setting in (f"mmap_threshold={32 << 20}", f"trim_threshold={256 << 20}", "hugetlb=1")
)

_tasks_done = itertools.count(1)


class Workers:
    """They start with the first task, and again after one has died.

    Unlike multiprocessing's, they do not import the caller's script again, so it needs no `__main__` guard.
    """

    def __init__(self, count: int = 1, threads: int | None = None, idle_seconds: float | None = None) -> None:
        self._count, self._idle_seconds = count, idle_seconds
        # loky would take a loaded writer for a memory leak, and restart its worker with a warning.
        self._environment = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
        # OpenMP's idle threads spin by default, which makes training many times slower beside any other work.
        self._environment["OMP_WAIT_POLICY"] = os.environ.get("OMP_WAIT_POLICY", "PASSIVE")
        self._environment["GLIBC_TUNABLES"] = os.environ.get("GLIBC_TUNABLES", MALLOC_SETTINGS)
        if threads is not None:
            self._environment["OMP_NUM_THREADS"] = str(threads)
        self._lifeline = Lifeline()
        self._executor: ProcessPoolExecutor | None = None
        self._starting = threading.Lock()

    @classmethod
    def one_a_core(cls, most: int) -> Self:
        """Independent jobs use the cores better than one job's threads do."""
        count = min(cpu_count(), most)
        return cls(count, max(_threads_allowed() // count, 1))

    def make(self, parent: Path, name: str, make: Callable[[Path, *Inputs], object], *inputs: *Inputs) -> Future[Path]:
        """`make_stage`, in a worker. A stage that is already made starts none."""
        if is_made(folder := stage_folder(parent, name, *inputs)):
            made = Future[Path]()
            made.set_result(folder)
            return made
        return self.submit(make_stage, parent, name, make, *inputs)

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        with self._starting, interrupts_held():
            try:
                task = self._running().submit(function, *arguments)
            except BrokenExecutor:
                self._executor = None
                task = self._running().submit(function, *arguments)
        outcome = Future[T]()
        task.add_done_callback(partial(_pass_on, outcome))
        return outcome

    def _running(self) -> ProcessPoolExecutor:
        if self._executor is None:
            start = self._lifeline.initializer(has_company=self._count > 1)
            self._executor = ProcessPoolExecutor(
                self._count, timeout=self._idle_seconds, initializer=start, env=self._environment
            )
        return self._executor

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=failure is not None)
            self._executor = None


def in_warm_worker(function: Callable[..., T], *arguments: object) -> T:
    """Call a function in the worker that stays, with its models loaded, for small requests. It may be called twice."""
    worker = _warm_worker(os.getpid())  # a fork must not take its parent's replies
    try:
        return worker.submit(function, *arguments).result()
    except JobError:  # the worker may have died while it was idle
        return worker.submit(function, *arguments).result()


@cache
def _warm_worker(_process: int) -> Workers:
    return Workers(threads=1)


@contextmanager
def collecting_after() -> Iterator[None]:
    """For a warm worker's short tasks: look for garbage once, and only among what the task has made.

    Otherwise Python now and then walks all that torch and the caches hold, which lasts a third of a second.
    """
    with collector_paused():
        try:
            yield
        finally:
            if (done := next(_tasks_done)) % TASKS_A_FULL_COLLECTION == 0:  # a replaced model may hold cycles
                gc.unfreeze()
                gc.collect()
            elif done > 1:  # the first has made torch
                gc.collect(0)
            gc.freeze()


def _threads_allowed() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(asked), 1) if asked.isdecimal() else cpu_count(only_physical_cores=True)


def _pass_on(outcome: Future[T], task: Future[T]) -> None:
    if not outcome.set_running_or_notify_cancel():
        return
    if error := task.exception():
        outcome.set_exception(JobError(DIED) if isinstance(error, BrokenExecutor) else error)
    else:
        outcome.set_result(task.result())
