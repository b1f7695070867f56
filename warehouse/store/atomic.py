"""Replacing a file so that a reader, or a crash, sees the old one or the new one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

DRAFT_PATTERN = ".draft-*"


def draft_beside(path: Path) -> Path:
    return path.with_name(DRAFT_PATTERN.replace("*", uuid.uuid4().hex) + path.suffix)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path to write. If the block ends well the draft becomes `path`; otherwise it is removed."""
    draft = draft_beside(path)
    try:
        yield draft
        sync(draft)
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Wait until a file would survive a power cut."""
    with path.open("rb+") as file:
        sync_open(file)


def sync_open(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Wait until the names in a folder would survive a power cut, on the systems that offer it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def file_version(path: Path) -> tuple[int, ...]:
    """Return a value that changes whenever the file is edited or replaced. It is empty if there is no file."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
