"""Where a job that holds no lock on the workspace keeps its shards until it has finished."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from kgcopy.runtime.landing import discard
from warehouse.store.atomic import DRAFT_PATTERN
from warehouse.store.pruning import is_abandoned
from warehouse.store.stages import PARTIAL, stage_folder


@contextmanager
def resumable(parent: Path, name: str, *inputs: object) -> Iterator[Path]:
    """Yield a folder named by the `inputs`, as a stage is, with whatever an interrupted job has left in it.

    It is deleted once the block ends well. A job that runs beside its twin gets another.
    """
    parent.mkdir(parents=True, exist_ok=True)
    _discard_abandoned(parent)
    key = stage_folder(parent, name, *inputs).name
    for twin in count():
        folder = parent / f"{key}-{twin}{PARTIAL}"
        with _claimed(folder) as is_ours:
            if is_ours:
                folder.mkdir(exist_ok=True)
                folder.touch()
                try:
                    yield folder
                except BaseException:
                    if not any(path.is_file() for path in folder.rglob("*")):
                        discard(folder)
                    raise
                discard(folder)
                return


def _discard_abandoned(parent: Path) -> None:
    for half_deleted in parent.glob(DRAFT_PATTERN):
        discard(half_deleted)
    for folder in parent.glob(f"*{PARTIAL}"):
        with suppress(FileNotFoundError):  # its job has just finished
            if is_abandoned(folder):
                with _claimed(folder) as is_ours:
                    if is_ours:
                        discard(folder)


@contextmanager
def _claimed(folder: Path) -> Iterator[bool]:
    """A killed job's lock frees itself."""
    lock = FileLock(folder.with_suffix(".lock"), thread_local=False)
    with suppress(Timeout):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        if lock.is_locked:
            with suppress(OSError):
                Path(lock.lock_file).unlink()  # first, or a twin could lock a file that is about to go
            lock.release()
