"""The verbs for tags and their shelves."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kgcopy.api.base import Base, Texts, as_texts
from kgcopy.current import Tag

if TYPE_CHECKING:
    from recall.recaller import Shelf


class Market(Base):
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

        return self.current.recaller.recall(tag, top, raw, Filters(as_texts(categories), min_price, max_price))
