"""The verbs for analysts."""

from __future__ import annotations

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from kgcopy.runtime.open_workspace import OpenWorkspace

if TYPE_CHECKING:
    import pyarrow as pa


class Tables:
    def __init__(self, workspace: OpenWorkspace) -> None:
        self._workspace = workspace

    def sql(self, query: str) -> pa.Table:
        """Run one read-only query over the current snapshot and the run log."""
        with self.stream_sql(query) as result:
            return result.read_all()

    def stream_sql(self, query: str) -> AbstractContextManager[pa.RecordBatchReader]:
        """`sql`, a batch of rows at a time, for use in a `with` block."""
        from kgcopy.tables import database

        return database.query(self._workspace.store, query)

    def stale_copies(self) -> pa.Table:
        from kgcopy.tables import database

        return database.stale_copies(self._workspace.store)

    def write_warehouse(self) -> Path:
        """Write `warehouse.duckdb` anew, with ranking lists, products' tags, and the latest runs and decisions."""
        from kgcopy.rankings.stored import made_lists
        from kgcopy.tables import database

        made_lists(self._workspace.current)
        return database.write_warehouse(self._workspace.store)
