"""Deleting what a workspace no longer needs, and nothing that a reader or an unfinished job still does."""

import shutil
import time
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from warehouse.store.atomic import DRAFT_PATTERN
from warehouse.store.leases import leased_snapshots
from warehouse.store.snapshots import Store
from warehouse.store.stages import PARTIAL

HISTORY_KEPT = 200  # every command reads the list of snapshots, so it must not grow for ever
UNFINISHED_DAYS = 7


def prune(store: Store) -> None:
    """Call this inside `store.job()`. What an interrupted job made waits a week for the rerun."""
    ledger, leased = store.ledger(), leased_snapshots(store.readers)
    needed = {number for number, snapshot in ledger.snapshots.items() if snapshot.kept or number in leased}
    used = {store.root / folder for number in needed for folder in ledger.snapshots[number].stages.values()}
    published = {store.root / folder for snapshot in ledger.snapshots.values() for folder in snapshot.stages.values()}
    unused = [*set(store.stages.iterdir()) - used, *store.runs.glob(f"*{PARTIAL}"), *store.root.glob(DRAFT_PATTERN)]
    store.trash.mkdir(exist_ok=True)
    for path in unused:
        with suppress(FileNotFoundError, PermissionError):  # a run has just landed, or Windows has a file open
            if path in published or is_abandoned(path):
                path.rename(store.trash / uuid.uuid4().hex)  # half deleted in place, it would pass for finished
    shutil.rmtree(store.trash, ignore_errors=True)

    listed = needed.union(list(ledger.snapshots)[-HISTORY_KEPT:])
    if len(listed) < len(ledger.snapshots):
        store.save(replace(ledger, snapshots={number: ledger.snapshots[number] for number in sorted(listed)}))


def is_abandoned(path: Path) -> bool:
    last_written = max(part.stat().st_mtime for part in [path, *path.rglob("*")])
    return time.time() - last_written > UNFINISHED_DAYS * 24 * 3600
