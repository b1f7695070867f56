"""The verbs that change snapshots."""

from __future__ import annotations

from typing import Any

from kgcopy.pipeline.config import BuildConfig
from kgcopy.runtime.home import Base, Paths, as_paths
from kgcopy.runtime.models import DEMO, SAMPLE
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions
from warehouse.store.snapshots import Snapshot


class Jobs(Base):
    def build(
        self,
        pairs: Paths,
        catalog: Paths,
        knowledge: Paths = (),
        *,
        config: BuildConfig | None = None,
        force: bool = False,
        options: ReadOptions | None = None,
        scheduler: str | None = None,
    ) -> dict[str, Any]:
        """Train on these files alone, publish a snapshot and return a report.

        Removing over half of a stored input takes `force`.
        With the address of a Dask `scheduler`, its workers link and index the catalog.
        """
        from kgcopy.pipeline import jobs

        files = jobs.Files(as_paths(pairs), as_paths(catalog), as_paths(knowledge), options or ReadOptions(), force)
        return jobs.build(self._store, files, config or BuildConfig(), scheduler=scheduler)

    def demo(self) -> dict[str, Any]:
        """Build from the model-written sample that ships with kgcopy."""
        if any(snapshot.job != DEMO for snapshot in self.history()):
            raise InputError(f"{self.folder} holds your own data. Give the demo another folder with --workspace.")
        from kgcopy.pipeline import jobs

        catalog = [SAMPLE / "catalog.csv", SAMPLE / "rankings.csv"]
        files = jobs.Files([SAMPLE / "pairs.jsonl"], catalog, [SAMPLE / "knowledge.csv"], ReadOptions(), force=True)
        return jobs.build(self._store, files, BuildConfig(sample=500, tuning_steps=600), job=DEMO)

    def refresh(
        self,
        pairs: Paths = (),
        catalog: Paths = (),
        knowledge: Paths = (),
        *,
        replace: bool = False,
        force: bool = False,
        options: ReadOptions | None = None,
        scheduler: str | None = None,
    ) -> dict[str, Any]:
        """Add and update by id or, with `replace`, make the files the whole of their input. Only pairs retrain.

        Removing over half of an input takes `force`, and so does overwriting products with other goods.
        """
        from kgcopy.pipeline import jobs

        files = jobs.Files(as_paths(pairs), as_paths(catalog), as_paths(knowledge), options or ReadOptions(), force)
        return jobs.refresh(self._store, files, replace, scheduler)

    def history(self) -> list[Snapshot]:
        return list(self._store.ledger().snapshots.values())

    def rollback(self, snapshot: int | None = None) -> Snapshot:
        """Make an earlier snapshot current: by default the one that the current snapshot replaced."""
        from kgcopy.tables.database import switch_to

        self._store.current()
        with self._store.job():
            ledger = self._store.ledger().rolled_back(snapshot)
            switch_to(self._store, ledger)
            return ledger.find()
