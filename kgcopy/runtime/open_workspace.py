"""What every feature works on: a workspace's folder, and the snapshot that is current in it."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from kgcopy.runtime.snapshot import Current
from warehouse.store.snapshots import FORMAT, Store

DEFAULT_FOLDER = "kgcopy-data"


class OpenWorkspace:
    def __init__(self, folder: str | os.PathLike[str] | None, migrate: Callable[[Store], None]) -> None:
        """`migrate` is called before a workspace of an older format is first used."""
        self.folder = Path(folder or os.environ.get("KGCOPY_WORKSPACE") or DEFAULT_FOLDER).expanduser().absolute()
        self._store, self._migrate, self._is_migrated = Store(self.folder), migrate, False
        self._current: Current | None = None
        self._version: tuple[int, ...] = ()  # of the ledger that named it
        self._is_held = False

    @property
    def store(self) -> Store:
        if not self._is_migrated:
            if self._store.ledger().format < FORMAT:
                self._migrate(self._store)
            self._is_migrated = True
        return self._store

    @property
    def current(self) -> Current:
        if self._current is None or not self._is_up_to_date():
            version, snapshot = self.store.version(), self.store.current()
            if self._current is None or self._current.snapshot != snapshot:
                self._current = Current(self.store, snapshot)
            self._version = version
        return self._current

    @property
    def stages(self) -> Mapping[str, Path]:
        """The current snapshot's stages, or none in an empty workspace."""
        is_open = self._current is not None and self._is_up_to_date()
        return self.current.stages if is_open or self.store.ledger().current else {}

    def hold(self) -> None:
        """Stay on the snapshot that is next opened, whatever jobs publish."""
        self._is_held = True

    def _is_up_to_date(self) -> bool:
        return self._is_held or self.store.version() == self._version
