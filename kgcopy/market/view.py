"""A snapshot seen through the operator's decisions."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from recall.curation.curator import Curator

if TYPE_CHECKING:
    from kgcopy.market.tags import MarketTag
    from kgcopy.runtime.snapshot import Current
    from recall.curation.curation import Curation
    from recall.search.matches import Shelf


class View:
    """Neither side of it changes, so what it has worked out stays true."""

    def __init__(self, current: Current, curation: Curation, earlier: View | None = None) -> None:
        self.current, self.curation = current, curation
        same = earlier if earlier and earlier.current is current else None
        self.curator: Curator = Curator(current.recaller, curation, same.curator.bans if same else None)
        self._shelves: dict[str, tuple[object, Shelf]] = same._shelves if same else {}

    def shelf(self, name: str, top: int) -> Shelf:
        """Fill a tag's shelf, unless it has been filled under the same decisions. A review follows every decision."""
        tag = self.curation.find(name)
        grounds = (top, self.curation.bans, tag.phrases, tag.names, tag.examples, tag.pins, tag.bans)
        filled = self._shelves.get(name)
        if filled is None or filled[0] != grounds:
            self._shelves[name] = filled = grounds, self.curator.recall(name, top)
        return filled[1]

    @cached_property
    def tags(self) -> list[MarketTag]:
        from kgcopy.market.tags import curate_tags

        return curate_tags(self.current.tags, self.curation)
