"""A snapshot seen through the operator's decisions."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from recall.curation.curation import APPROVED, REJECTED
from recall.curation.curator import Curator

if TYPE_CHECKING:
    from collections.abc import Iterable

    import numpy as np

    from kgcopy.market.tags import MarketTag
    from kgcopy.runtime.snapshot import Current
    from recall.curation.curation import Curation
    from recall.curation.decisions import Decision
    from recall.search.matches import Shelf


class View:
    """An immutable snapshot with its decisions. An `earlier` view of the same snapshot lends what it has worked out."""

    def __init__(self, current: Current, curation: Curation, earlier: View | None = None) -> None:
        self.current, self.curation = current, curation
        same = earlier if earlier and earlier.current is current else None
        self.columns: OwnColumns = same.columns if same else OwnColumns(current)
        bans = same.curator.bans if same else None
        self.curator: Curator = Curator(current.recaller, curation, bans, self.columns.numbers)
        self._shelves: dict[tuple[str, int], tuple[object, Shelf]] = dict(same._shelves) if same else {}

    @cached_property
    def lists(self) -> View:
        """The same snapshot under the decisions about ranking lists."""
        return View(self.current, self.curation.lists, self)

    def shelf(self, name: str, top: int) -> Shelf:
        """Fill a tag's shelf, unless it has been filled under the same decisions. A review follows every decision."""
        grounds, filled = self.grounds(name), self._shelves.get((name, top))
        if filled is None or filled[0] != grounds:
            self._shelves[name, top] = filled = grounds, self.curator.recall(name, top)
        return filled[1]

    def grounds(self, name: str) -> object:
        """Return all that the decisions say about what is on a tag's shelf."""
        tag = self.curation.find(name)
        return self.curation.bans, self.curation.types, tag.phrases, tag.names, tag.shaping

    @cached_property
    def tags(self) -> list[MarketTag]:
        from kgcopy.market.tags import curate_tags

        return curate_tags(self.current.tags, self.curation)

    def campaign_tags(self, campaign: Decision) -> list[str]:
        """Return the present names of a campaign's tags, less those that have since been rejected."""
        tags = dict.fromkeys(map(self.curation.find, campaign.tags or ()))
        return [tag.name for tag in tags if tag.status != REJECTED]

    @cached_property
    def offered(self) -> set[str]:
        """The tags that may be published: the approved ones, and those of campaigns."""
        return self.approved_with(self.curation.campaigns.values())

    def approved_with(self, campaigns: Iterable[Decision]) -> set[str]:
        approved = {tag.name for tag in self.curation.tags() if tag.status == APPROVED}
        return approved.union(*map(self.campaign_tags, campaigns))


class OwnColumns:
    """The user's own columns of a snapshot's catalog, by which a shelf may be ordered."""

    def __init__(self, current: Current) -> None:
        self._catalog = current.stages["catalog"]
        self.numbers = lru_cache(16)(self._numbers)

    def names(self) -> list[str]:
        from warehouse.catalog import other_columns, stored_columns
        from warehouse.inputs import OTHER

        return [name.removeprefix(OTHER) for name in other_columns(stored_columns(self._catalog))]

    def _numbers(self, name: str) -> np.ndarray:
        """Return a number or NaN for each product: 35%, ¥1,299 and 2027-01-20 count."""
        import pyarrow as pa
        import pyarrow.compute as pc

        from warehouse.catalog import load_catalog
        from warehouse.inputs import OTHER

        cells = pc.replace_substring_regex(load_catalog(self._catalog, [OTHER + name])[0], r"[\s¥￥%元]", "")
        cells = pc.replace_substring_regex(cells, r"^(\d{4})-(\d\d)-(\d\d).*", r"\1\2\3")
        is_number = pc.match_substring_regex(cells, r"^-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$")
        numbers = pc.replace_substring(pc.if_else(is_number, cells, None), ",", "").cast(pa.float64())
        return numbers.to_numpy()
