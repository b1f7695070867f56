"""Running a job's shards, on a process a core or on a Dask cluster."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol, TypeVar

import psutil
from loky import cpu_count

from kgcopy.runtime.landing import discard, land_shard
from kgcopy.runtime.workers import Workers
from warehouse.errors import InputError
from warehouse.store.atomic import DRAFT_PATTERN, draft_beside
from warehouse.store.stages import Inputs

logger = logging.getLogger(__name__)

Shard = TypeVar("Shard")

MOST_PROCESSES = 16
BYTES_A_PROCESS = 1 << 30
AHEAD = 3  # shards under way for each worker, so that one slow shard idles no other worker

_scheduler = ContextVar[str | None]("scheduler", default=None)


class Pool(Protocol):
    size: int

    def submit(self, function: Callable[..., None], /, *arguments: object) -> Any: ...

    def wait(self, task: Any) -> None: ...


def run_shards(
    folder: Path,
    make: Callable[[Path, Shard, *Inputs], object],
    shards: Sequence[Shard],
    *inputs: *Inputs,
    processes: int = MOST_PROCESSES,
) -> Generator[Path]:
    """Yield, in order, the folder that `make(folder, shard, *inputs)` has filled for each of the `shards`.

    Those that are already in `folder` are not made again, so it must be named by all that goes into them and belong to
    one job at a time, as a stage's folder or `resumable`'s does. `make` is a module's function. It runs on one thread,
    in a process that runs no other, and should cache what it loads.
    """
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    for left in folder.glob(DRAFT_PATTERN):
        discard(left)
    landed, targets = set(folder.iterdir()), [folder / f"{number:06}" for number in range(len(shards))]
    missing = sum(target not in landed for target in targets)
    if missing < len(targets):
        logger.info("Resuming: %d of %d shards are already done.", len(targets) - missing, len(targets))
    drafts = draft_beside(folder / "drafts")
    drafts.mkdir()
    try:
        with _pool(make, min(processes, missing or 1)) as pool:
            pending = deque[tuple[Path, Any]]()

            def finish() -> Path:
                target, task = pending.popleft()
                if task:
                    pool.wait(task)
                return target

            for target, shard in zip(targets, shards, strict=True):
                is_due = target not in landed
                pending.append((target, is_due and pool.submit(land_shard, drafts, target, make, shard, *inputs)))
                while len(pending) >= AHEAD * pool.size:
                    yield finish()
            while pending:
                yield finish()
    finally:
        discard(drafts)


@contextmanager
def using_scheduler(address: str | None) -> Iterator[None]:
    """Within the block, shards run on this Dask cluster. One that does not answer fails before any other work."""
    before = _scheduler.set(address)
    try:
        if is_on_cluster():
            with _pool(using_scheduler, 1):
                pass
        yield
    finally:
        _scheduler.reset(before)


def is_on_cluster() -> bool:
    return _scheduler.get() is not None


def _pool(make: Callable[..., object], processes: int) -> AbstractContextManager[Pool]:
    if (scheduler := _scheduler.get()) is None:
        return _on_this_machine(min(processes, cpu_count(), psutil.virtual_memory().available // BYTES_A_PROCESS or 1))
    try:
        from kgcopy.runtime.cluster import connect
    except ImportError as error:
        raise InputError(f"A scheduler needs Dask ({error}). Run: pip install 'kgcopy[cluster]'") from None
    return connect(scheduler, f"{make.__module__}.{make.__qualname__}")


class _Processes:
    def __init__(self, workers: Workers, size: int) -> None:
        self.submit, self.size = workers.submit, size

    def wait(self, task: Future[None]) -> None:
        task.result()


@contextmanager
def _on_this_machine(size: int) -> Iterator[Pool]:
    with Workers(size, threads=1) as workers:  # one thread everywhere, so that no sum depends on the machine's size
        yield _Processes(workers, size)
