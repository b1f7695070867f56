"""The verbs that work on titles."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from kgcopy.api.base import Base, Paths, Texts, as_paths, as_texts
from warehouse.reading.options import ReadOptions

if TYPE_CHECKING:
    from kgcopy.linking import Link
    from kgcopy.worker import Workers
    from kgcopy.writing import Written


class Writing(Base):
    @cached_property
    def _workers(self) -> Workers:
        from kgcopy.worker import Workers

        return Workers()

    def link(self, titles: Texts) -> list[Link]:
        from kgcopy.linking import link_titles

        return link_titles(self.current, as_texts(titles))

    def write(self, titles: Texts = (), input: Paths = (), options: ReadOptions | None = None) -> list[Written]:
        """Write copy for titles, or for the products in catalog files."""
        import pyarrow as pa

        from kgcopy.writing import write_copies
        from warehouse.reading.catalog import read_catalog

        texts = as_texts(titles)
        products = pa.table({"id": pa.nulls(len(texts), pa.string()), "title": pa.array(texts, pa.string())})
        if as_paths(input):
            products = read_catalog(as_paths(input), options or ReadOptions()).rows
        return list(write_copies(self.current, self._workers, products))
