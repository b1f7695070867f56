"""Finding the product that a decision meant. Shops reuse ids, and give new ones to the same goods."""

from difflib import SequenceMatcher

import pyarrow.compute as pc

from knowledge.linking.names import name_key
from recall.index.index import Index

LIGHT_EDIT = 0.6  # the share of two titles that is the same


class Listings:
    """Finds products in one index by how they were once listed, and remembers the answers."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._rows: dict[tuple[str | None, ...], int | None] = {}

    def row(self, product: str | None, title: str | None, product_type: str | None) -> int | None:
        """Return the id's row while it holds the same goods, else that of a product with just this title."""
        if (key := (product, title, product_type)) not in self._rows:
            row = self._index.row_of(product or "")
            if title and (row is None or not self._holds(row, title, product_type)):
                found = pc.index(self._index.products["title"], title).as_py()
                row = found if found >= 0 else None
            self._rows[key] = row
        return self._rows[key]

    def loss(self, product: str | None) -> str:
        """Return the code of the reason why a product has no row."""
        return "left" if self._index.row_of(product or "") is None else "other_goods"

    def _holds(self, row: int, title: str, product_type: str | None) -> bool:
        now = self._index.listing(row)
        if now["title"] == title:
            return True
        from warehouse.reading.product_ids import same_goods  # it loads DuckDB

        # Titles of one shop share much (女夏新款), so the goods must still be named, unless a light edit took one of
        # two names out.
        was, text = name_key(title), name_key(now["title"])
        is_edited = name_key(now["product_type"] or "") in was and SequenceMatcher(None, was, text).ratio() > LIGHT_EDIT
        return same_goods(title, now["title"]) and (name_key(product_type or "") in text or is_edited)
