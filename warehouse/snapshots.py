"""A workspace's snapshots: publishing, reading, rolling back and pruning them.

A snapshot is a named set of stages. One small file lists the snapshots and says which is current, and replacing that
file is the only step that readers can see.
"""

import json
import shutil
import uuid
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from warehouse.atomic import DRAFT_PATTERN, replacing
from warehouse.errors import BusyError, InputError

FORMAT = 1
SNAPSHOTS_KEPT = 5


@dataclass(frozen=True)
class Snapshot:
    number: int
    parent: int | None  # the snapshot that was current when this one was published
    published: str
    job: str
    stages: dict[str, str]  # stage name -> folder, relative to the workspace
    report: dict[str, Any]
    kept: bool = True


@dataclass(frozen=True)
class Ledger:
    current: int | None
    snapshots: dict[int, Snapshot]

    def find(self, number: int) -> Snapshot:
        snapshot = self.snapshots.get(number)
        if snapshot is None or not snapshot.kept:
            kept = ", ".join(str(other.number) for other in self.snapshots.values() if other.kept)
            raise InputError(f"Snapshot {number} is not kept. The kept snapshots are {kept}.")
        return snapshot


class OpenSnapshot:
    """A snapshot whose files stay on disk for as long as this object lives."""

    def __init__(self, store: "Store", snapshot: Snapshot) -> None:
        self.store = store
        self.snapshot = snapshot
        self.stages = {name: store.root / folder for name, folder in snapshot.stages.items()}
        lease = FileLock(store.readers / f"{snapshot.number}-{uuid.uuid4().hex}.lock", thread_local=False)
        with suppress(OSError):  # someone who may only read the workspace can still read it
            lease.acquire()
            weakref.finalize(self, _end_lease, lease)


class Store:
    """The folder of one workspace."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.stages = root / "stages"
        self.runs = root / "runs"
        self.readers = root / "readers"
        self._ledger_file = root / "workspace.json"

    def ledger(self) -> Ledger:
        if not self._ledger_file.exists():
            return Ledger(None, {})
        try:
            stored = json.loads(self._ledger_file.read_bytes())
            if stored["format"] > FORMAT:
                raise InputError(
                    f"{self.root} has workspace format {stored['format']}, and this kgcopy reads up to {FORMAT}. "
                    "Upgrade kgcopy."
                )
            return Ledger(stored["current"], {fields["number"]: Snapshot(**fields) for fields in stored["snapshots"]})
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self._ledger_file} is damaged, or is not kgcopy's: {error!r}.") from error

    def current(self) -> Snapshot:
        ledger = self.ledger()
        if ledger.current is None:
            raise InputError(
                f"Nothing has been built in {self.root}. Run `kgcopy build` or `kgcopy demo`, "
                "or name another folder with --workspace."
            )
        return ledger.snapshots[ledger.current]

    def open(self, number: int | None = None) -> OpenSnapshot:
        current = self.current()
        return OpenSnapshot(self, current if number is None else self.ledger().find(number))

    @contextmanager
    def job(self) -> Iterator[None]:
        """Be the only job that changes the workspace. The system frees the lock if the process dies."""
        self._claim_folder()
        lock = FileLock(self.root / "job.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise BusyError(f"Another job is changing {self.root}. Try again when it has ended.") from None
        try:
            if self.ledger().current is None:
                self._save(Ledger(None, {}))
            yield
        finally:
            lock.release()

    def publish(self, job: str, stages: Mapping[str, Path], report: dict[str, Any]) -> Snapshot | None:
        """Make these stages current, or return None if they already are."""
        ledger = self.ledger()
        folders = {name: folder.relative_to(self.root).as_posix() for name, folder in stages.items()}
        if ledger.current is not None and ledger.snapshots[ledger.current].stages == folders:
            return None
        number = max(ledger.snapshots, default=0) + 1
        snapshot = Snapshot(number, ledger.current, datetime.now(UTC).isoformat("T", "seconds"), job, folders, report)
        snapshots = {
            old.number: replace(old, kept=old.number > number - SNAPSHOTS_KEPT or old.number == ledger.current)
            for old in ledger.snapshots.values()
        }
        self._save(Ledger(number, {**snapshots, number: snapshot}))
        return snapshot

    def roll_back(self, number: int | None = None) -> Snapshot:
        """Make an earlier snapshot current: by default the one that the current snapshot replaced."""
        number = self.current().parent if number is None else number
        if number is None:
            raise InputError("The current snapshot is the first: there is none to roll back to.")
        ledger = self.ledger()
        snapshot = ledger.find(number)
        self._save(replace(ledger, current=number))
        return snapshot

    def prune(self) -> None:
        """Delete the stages that no kept snapshot and no reader uses, and what interrupted jobs left."""
        leased = {int(lease.name.split("-")[0]) for lease in self.readers.glob("*.lock") if _is_held(lease)}
        used = {
            self.root / folder
            for snapshot in self.ledger().snapshots.values()
            if snapshot.kept or snapshot.number in leased
            for folder in snapshot.stages.values()
        }
        trash = self.root / "trash"
        trash.mkdir(exist_ok=True)
        for folder in set(self.stages.iterdir()) - used:
            folder.rename(trash / uuid.uuid4().hex)  # half deleted under its own name, it would pass for finished
        shutil.rmtree(trash)
        for draft in self.root.glob(DRAFT_PATTERN):
            draft.unlink()

    def _claim_folder(self) -> None:
        """Pruning deletes files, so a folder that holds other things never becomes a workspace."""
        if self.root.is_file():
            raise InputError(f"{self.root} is a file. Name a folder with --workspace.")
        self.root.mkdir(parents=True, exist_ok=True)
        if not self._ledger_file.exists():
            clashes = [name for name in ("stages", "runs", "readers", "trash") if (self.root / name).exists()]
            if clashes:
                raise InputError(
                    f"{self.root} is no workspace, yet it holds {', '.join(clashes)}. "
                    "Name a new or empty folder with --workspace."
                )

    def _save(self, ledger: Ledger) -> None:
        snapshots = [asdict(snapshot) for snapshot in ledger.snapshots.values()]
        stored = {"format": FORMAT, "current": ledger.current, "snapshots": snapshots}
        with replacing(self._ledger_file) as draft:
            draft.write_text(json.dumps(stored, ensure_ascii=False, indent=1), encoding="utf-8")


def _end_lease(lease: FileLock) -> None:
    lease.release()
    Path(lease.lock_file).unlink(missing_ok=True)


def _is_held(lease_file: Path) -> bool:
    """Whether a reader still holds this lease. One that a dead reader left is removed."""
    lease = FileLock(lease_file)
    try:
        lease.acquire(blocking=False)
    except Timeout:
        return True
    _end_lease(lease)
    return False
