"""A workspace's snapshots: listing, opening and switching between them.

A snapshot is a named set of stages. One small file lists the snapshots and says which is current, and replacing that
file is the only step that readers can see.
"""

import errno
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from warehouse.errors import BusyError, InputError, JobError
from warehouse.store.atomic import file_version, replacing
from warehouse.store.damage import check_stage
from warehouse.store.leases import Lease

FORMAT = 2
LEDGER = "workspace.json"
OWN_NAMES = (LEDGER, "stages", "runs", "curation", "replies.csv", ".replies.parquet")
SNAPSHOTS_KEPT = 5
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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
    format: int = FORMAT

    def find(self, number: int | None = None) -> Snapshot:
        """Return a kept snapshot: by default the current one."""
        snapshot = self.snapshots.get((self.current or 0) if number is None else number)
        if snapshot is None or not snapshot.kept:
            kept = ", ".join(str(other.number) for other in self.snapshots.values() if other.kept)
            raise InputError(f"Snapshot {number} is not kept. The kept snapshots are {kept}.")
        return snapshot

    @property
    def next_number(self) -> int:
        return max(self.snapshots, default=0) + 1

    def state(self, snapshot: Snapshot) -> str:
        return "current" if snapshot.number == self.current else "kept" if snapshot.kept else "pruned"

    def with_new(self, job: str, stages: dict[str, str], report: dict[str, Any]) -> "Ledger":
        number = self.next_number
        snapshot = Snapshot(number, self.current, datetime.now(UTC).isoformat("T", "seconds"), job, stages, report)
        older = {
            old.number: replace(
                old, kept=old.kept and (old.number > number - SNAPSHOTS_KEPT or old.number == self.current)
            )
            for old in self.snapshots.values()
        }
        return Ledger(number, {**older, number: snapshot})

    def rolled_back(self, number: int | None = None) -> "Ledger":
        """Make an earlier snapshot current: by default the one that the current snapshot replaced."""
        number = self.find().parent if number is None else number
        if number is None:
            raise InputError("The current snapshot is the first: there is none to roll back to.")
        return replace(self, current=self.find(number).number)


class Stages(dict[str, Path]):
    """A snapshot's folders by name. Before the first build it has only models that were trained on their own files."""

    def __init__(self, root: Path, folders: Mapping[str, str]) -> None:
        super().__init__({name: root / folder for name, folder in folders.items()})
        self._root, self._checked = root, set[Path]()

    def __getitem__(self, name: str) -> Path:
        if (folder := super().__getitem__(name)) not in self._checked:
            check_stage(name, folder)
            self._checked.add(folder)
        return folder

    def __missing__(self, name: str) -> Path:
        if name == "writer" and "catalog" in self:
            raise InputError(
                f"This needs a writer, which is trained on expert copy, and {self._root} has none yet. "
                "Add copy with `kgcopy refresh --pairs FILE`, then run `kgcopy retrain`."
            )
        raise _not_built(self._root)


class OpenSnapshot:
    """A snapshot whose files stay on disk for as long as this object lives.

    If jobs prune it before its lease is taken, the current snapshot is opened in its place.
    """

    def __init__(self, store: "Store", snapshot: Snapshot) -> None:
        self._lease = Lease(store.readers, snapshot.number)
        while not store.ledger().snapshots.get(snapshot.number, snapshot).kept:
            snapshot = store.current()
            self._lease = Lease(store.readers, snapshot.number)
        self.store = store
        self.snapshot = snapshot
        self.stages = Stages(store.root, snapshot.stages)


class Store:
    """The folder of one workspace."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.stages = root / "stages"
        self.runs = root / "runs"
        self.readers = root / "readers"
        self.trash = root / "trash"
        self.warehouses = root / "warehouses"
        self._ledger_file = root / LEDGER

    def version(self) -> tuple[int, ...]:
        """Return a value that changes whenever the ledger does, for far less than reading it costs."""
        return file_version(self._ledger_file)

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
            snapshots = {fields["number"]: Snapshot(**fields) for fields in stored["snapshots"]}
            return Ledger(stored["current"], snapshots, stored["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self._ledger_file} is damaged, or is not kgcopy's: {error!r}.") from error

    def current(self) -> Snapshot:
        ledger = self.ledger()
        if ledger.current is None:
            raise _not_built(self.root)
        return ledger.snapshots[ledger.current]

    def open(self) -> OpenSnapshot:
        return OpenSnapshot(self, self.current())

    def current_stages(self) -> Stages:
        """Return the current snapshot's stages, or none where nothing has been published. Call it inside `job()`."""
        return Stages(self.root, self.current().stages if self.ledger().current else {})

    def relative(self, stages: Mapping[str, Path]) -> dict[str, str]:
        """Return stages as a snapshot lists them."""
        return {name: folder.relative_to(self.root).as_posix() for name, folder in stages.items()}

    def leased_ledger(self) -> tuple[Ledger, list[Lease]]:
        """Return the ledger, with leases on all its kept snapshots."""
        self.current()
        while True:
            ledger = self.ledger()
            leases = [Lease(self.readers, number) for number, snapshot in ledger.snapshots.items() if snapshot.kept]
            if self.ledger() == ledger:
                return ledger, leases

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
                self.save(Ledger(None, {}))
            with report_full_disk(self.root):
                yield
        finally:
            lock.release()

    def _claim_folder(self) -> None:
        """Pruning deletes files, so a folder that holds other things never becomes a workspace."""
        if self.root.is_file():
            raise InputError(f"{self.root} is a file. Name a folder with --workspace.")
        try:
            self.root.mkdir(parents=True, exist_ok=True)
        except (NotADirectoryError, FileNotFoundError, PermissionError) as error:
            raise InputError(f"Cannot make {self.root}: {error.strerror}. Name another with --workspace.") from error
        if not self._ledger_file.exists():
            ours = (self.stages, self.runs, self.readers, self.trash, self.warehouses)
            if clashes := [folder.name for folder in ours if folder.exists()]:
                raise InputError(
                    f"{self.root} is no workspace, yet it holds {', '.join(clashes)}. "
                    "Name a new or empty folder with --workspace."
                )

    def save(self, ledger: Ledger) -> None:
        snapshots = [asdict(snapshot) for snapshot in ledger.snapshots.values()]
        stored = {"format": ledger.format, "current": ledger.current, "snapshots": snapshots}
        with replacing(self._ledger_file) as draft:
            draft.write_text(json.dumps(stored, ensure_ascii=False, indent=1), encoding="utf-8")


def holds_state(path: Path) -> bool:
    """Tell whether this is a file or folder that a workspace cannot do without."""
    return path.name.casefold() in OWN_NAMES and path.with_name(LEDGER).exists()


def _not_built(root: Path) -> InputError:
    return InputError(
        f"Nothing has been built in {root}. Run `kgcopy build` or `kgcopy demo`, "
        "or name another folder with --workspace."
    )


@contextmanager
def report_full_disk(root: Path) -> Iterator[None]:
    """DuckDB, FAISS and safetensors raise errors of their own that quote the system's words. NumPy's quotes none."""
    try:
        yield
    except Exception as error:
        if not re.search("|".join([*map(os.strerror, NO_ROOM), r"\d+ requested and \d+ written"]), str(error)):
            raise
        raise JobError(
            f"No space is left to write in, and the job has changed nothing. Make room in {root} and in the "
            "temporary folder, then run the same command to resume."
        ) from error
