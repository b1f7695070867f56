"""The verbs for analysts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kgcopy.api.base import Base

if TYPE_CHECKING:
    import pyarrow as pa


class Tables(Base):
    def sql(self, query: str) -> pa.Table:
        """Run one read-only query over the current snapshot and the run log."""
        from warehouse import database

        return database.query(self.current, query)
