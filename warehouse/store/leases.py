"""Leases: a reader's locked file tells a job which snapshot to leave on disk. A dead reader's lock frees itself."""

import uuid
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout


class Lease:
    """It lasts for as long as this object lives."""

    def __init__(self, readers: Path, snapshot: int) -> None:
        lock = FileLock(readers / f"{snapshot}-{uuid.uuid4().hex}.lock", thread_local=False)
        with suppress(OSError):  # someone who may only read the workspace can still read it
            lock.acquire()
            weakref.finalize(self, _end, lock)


def leased_snapshots(readers: Path) -> set[int]:
    """Return the snapshots that are being read, and remove the leases that dead readers left."""
    leased = set()
    for path in readers.glob("[0-9]*-*.lock"):
        lock = FileLock(path)
        try:
            lock.acquire(blocking=False)
        except (Timeout, PermissionError):  # another user's lease cannot be tested
            leased.add(int(path.name.split("-")[0]))
        else:
            _end(lock)
    return leased


def _end(lock: FileLock) -> None:
    with suppress(OSError):
        Path(lock.lock_file).unlink()  # first, or a reader could lock a file that is about to go
    lock.release()
