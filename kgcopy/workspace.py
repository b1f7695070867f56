"""The Python API. The command line and the server do everything through it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgcopy.config import BuildConfig
from kgcopy.current import Current, Tag
from warehouse.reading.options import ReadOptions
from warehouse.snapshots import Snapshot, Store

if TYPE_CHECKING:
    import pyarrow as pa

    from kgcopy.linking import Link
    from kgcopy.worker import Workers
    from kgcopy.writing import Written
    from recall.recaller import Shelf

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Texts = str | Iterable[str]

DEFAULT_FOLDER = "kgcopy-data"
SAMPLE = Path(__file__).with_name("sample")


class Workspace:
    """A folder of snapshots. Every call sees the snapshot that is current when it starts.

    Methods import what they need when they run, which is what lets a cold `recall` answer in under a second.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder or os.environ.get("KGCOPY_WORKSPACE") or DEFAULT_FOLDER).expanduser().absolute()
        self._store = Store(self.folder)
        self._current: Current | None = None

    @property
    def current(self) -> Current:
        snapshot = self._store.current()
        if self._current is None or self._current.snapshot != snapshot:
            self._current = Current(self._store, snapshot)
        return self._current

    @cached_property
    def _workers(self) -> Workers:
        from kgcopy.worker import Workers

        return Workers()

    def build(
        self,
        pairs: Paths,
        catalog: Paths,
        knowledge: Paths = (),
        *,
        config: BuildConfig | None = None,
        options: ReadOptions | None = None,
    ) -> dict[str, Any]:
        """Train on these files alone, publish a snapshot and return a report."""
        from kgcopy.pipeline import jobs

        files = jobs.Files(_paths(pairs), _paths(catalog), _paths(knowledge), options or ReadOptions())
        return jobs.build(self._store, files, config or BuildConfig())

    def demo(self) -> dict[str, Any]:
        """Build from the model-written sample that ships with kgcopy."""
        from warehouse.errors import InputError

        if any(snapshot.job != "demo" for snapshot in self.history()):
            raise InputError(f"{self.folder} holds your own data. Give the demo another folder with --workspace.")
        from kgcopy.pipeline import jobs

        files = jobs.Files(
            [SAMPLE / "pairs.jsonl"], [SAMPLE / "catalog.csv"], [SAMPLE / "knowledge.csv"], ReadOptions()
        )
        return jobs.build(self._store, files, BuildConfig(sample=500, tuning_steps=800), job="demo")

    def refresh(
        self,
        pairs: Paths = (),
        catalog: Paths = (),
        knowledge: Paths = (),
        *,
        replace: bool = False,
        options: ReadOptions | None = None,
    ) -> dict[str, Any]:
        """Add and update by id or, with `replace`, make the files the whole of their input. Only pairs retrain."""
        from kgcopy.pipeline import jobs

        files = jobs.Files(_paths(pairs), _paths(catalog), _paths(knowledge), options or ReadOptions())
        return jobs.refresh(self._store, files, replace)

    def history(self) -> list[Snapshot]:
        return list(self._store.ledger().snapshots.values())

    def rollback(self, snapshot: int | None = None) -> Snapshot:
        """Make an earlier snapshot current: by default the one that the current snapshot replaced."""
        from warehouse.database import update_warehouse

        self._store.current()
        with self._store.job():
            restored = self._store.roll_back(snapshot)
            update_warehouse(self._store)
            return restored

    def tags(self, top: int | None = None) -> list[Tag]:
        """Return the mined tags: any that are surely rising, then the rest by strength."""
        return self.current.tags[:top]

    def recall(
        self,
        tag: str,
        top: int = 20,
        *,
        raw: bool = False,
        categories: Texts = (),
        min_price: float | None = None,
        max_price: float | None = None,
    ) -> Shelf:
        """Return the shelf for any phrase or, if `raw`, the bare ranking."""
        from recall.shelves import Filters

        return self.current.recaller.recall(tag, top, raw, Filters(_texts(categories), min_price, max_price))

    def link(self, titles: Texts) -> list[Link]:
        from kgcopy.linking import link_titles

        return link_titles(self.current, _texts(titles))

    def write(self, titles: Texts = (), input: Paths = (), options: ReadOptions | None = None) -> list[Written]:
        """Write copy for titles, or for the products in catalog files."""
        import pyarrow as pa

        from kgcopy.writing import write_copies
        from warehouse.reading.catalog import read_catalog

        texts = _texts(titles)
        products = pa.table({"id": pa.nulls(len(texts), pa.string()), "title": pa.array(texts, pa.string())})
        if _paths(input):
            products = read_catalog(_paths(input), options or ReadOptions()).rows
        return list(write_copies(self.current, self._workers, products))

    def sql(self, query: str) -> pa.Table:
        """Run one read-only query over the current snapshot and the run log."""
        from warehouse import database

        return database.query(self.current, query)


def _paths(paths: Paths) -> list[Path]:
    return [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _texts(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
