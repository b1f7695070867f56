"""A snapshot seen through the operator's decisions."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from recall.curator import Curator

if TYPE_CHECKING:
    from kgcopy.current import Current
    from kgcopy.market.tags import MarketTag
    from recall.curation import Curation


class View:
    """Neither side of it changes, so what it has worked out stays true."""

    def __init__(self, current: Current, curation: Curation, earlier: View | None = None) -> None:
        self.current, self.curation = current, curation
        bans = earlier.curator.bans if earlier and earlier.current is current else None
        self.curator: Curator = Curator(current.recaller, curation, bans)

    @cached_property
    def tags(self) -> list[MarketTag]:
        from kgcopy.market.tags import curate_tags

        return curate_tags(self.current.tags, self.curation)
