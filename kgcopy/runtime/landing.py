"""One shard: it is made in a draft folder of its own, and takes its name in one step."""

import shutil
import socket
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from warehouse.errors import InputError
from warehouse.store.atomic import draft_beside
from warehouse.store.stages import land


def land_shard(drafts: Path, target: Path, make: Callable[..., object], *arguments: object) -> None:
    """A cluster may try a shard twice, even at once. A folder cannot be renamed over a full one, so the first wins."""
    draft = drafts / uuid.uuid4().hex
    try:
        draft.mkdir()
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(
            f"A worker on {socket.gethostname()} cannot write in {drafts.parent} ({error.strerror}). "
            "Mount the workspace at the same path on every machine, and let the workers' user write to it."
        ) from None
    make(draft, *arguments)
    try:
        land(draft, target)
    except OSError:
        if not target.is_dir():
            raise


def discard(folder: Path) -> None:
    """Rename it first: a worker that has outlived its job could otherwise land a half-deleted draft."""
    with suppress(FileNotFoundError, PermissionError):  # it has gone already, or Windows has a file open
        shutil.rmtree(folder.rename(draft_beside(folder.with_suffix(""))), ignore_errors=True)
