"""The part of publishing that needs no index, done on another core while the job links and shelves the catalog."""

import shutil
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from kgcopy.tables.database import connect_to
from warehouse.sql.analysts_file import AnalystsFile
from warehouse.sql.database import Connection
from warehouse.sql.drafts import Draft
from warehouse.store.changes import make_changes
from warehouse.store.snapshots import Store
from warehouse.store.stages import PARTIAL


class HeadStart:
    """Use it inside `store.job()`. It lists the catalog's changes and drafts the analysts' file."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._draft = Draft(store.stages / f"warehouse{PARTIAL}", AnalystsFile(store).newest_first())
        self._tasks: list[Future[Any]] = []
        self._thread = ThreadPoolExecutor(1)
        self._connection: Connection | None = None

    def list_changes(self, stages: dict[str, Path]) -> None:
        """Begin on the coming snapshot, whose inputs and model are among the stages."""
        store, stages = self._store, dict(stages)
        number, before = store.ledger().next_number, store.current_stages()
        self._tasks += [
            self._thread.submit(make_changes, store.stages, "product_changes", number, before, stages),
            self._thread.submit(self._draft.begin, stages),
        ]

    def draft_warehouse(self, stages: dict[str, Path]) -> None:
        """Go on, now that the stages have its linked titles too."""
        store, ledger = self._store, self._store.ledger()
        current = ledger.find()
        folders = {name: path.relative_to(store.root).as_posix() for name, path in stages.items()}
        ledger = replace(ledger, snapshots=ledger.snapshots | {current.number: replace(current, stages=folders)})
        self._connection = connect_to(store, ledger)
        self._tasks.append(self._thread.submit(self._draft.update, self._connection, dict(stages)))

    def finish(self) -> Draft | None:
        """Wait for the work, and return the draft if one was started."""
        for task in self._tasks:
            task.result()
        self._stop()
        return self._draft if self._tasks else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        shutil.rmtree(self._draft.folder, ignore_errors=True)

    def _stop(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._connection:
            while not all(task.done() for task in self._tasks):
                self._connection.interrupt()
                wait(self._tasks, timeout=0.1)
            self._connection.close()
        self._thread.shutdown()
