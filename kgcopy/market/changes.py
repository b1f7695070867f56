"""What differs between two snapshots. Both are seen through today's decisions, so only the data's changes show."""

from dataclasses import dataclass

from kgcopy.market.stocking import MarketShelf
from kgcopy.market.tags import TYPED, MarketTag
from kgcopy.market.view import View
from recall.curation.curation import REJECTED

NEW, GONE, RISING, ADDED, DROPPED = "new tag", "gone tag", "rising tag", "added", "dropped"


@dataclass(frozen=True)
class Change:
    change: str
    tag: str
    id: str | None = None
    title: str | None = None


def tag_changes(before: View, after: View) -> list[Change]:
    """Return the tags that are newly mined, no longer mined and newly rising. Rejected ones are no news."""
    old, new = _mined(before), _mined(after)
    return [
        *(Change(NEW, name) for name in new if name not in old),
        *(Change(GONE, name) for name in old if name not in new),
        *(Change(RISING, name) for name, tag in new.items() if tag.rising and not (name in old and old[name].rising)),
    ]


def product_changes(before: list[MarketShelf], after: list[MarketShelf]) -> list[Change]:
    old, new = (
        {shelf.tag: {match.id: match.title for match in shelf.matches} for shelf in shelves}
        for shelves in (before, after)
    )
    changes = []
    for tag in new | old:
        had, has = old.get(tag, {}), new.get(tag, {})
        changes += [Change(ADDED, tag, product, title) for product, title in has.items() if product not in had]
        changes += [Change(DROPPED, tag, product, title) for product, title in had.items() if product not in has]
    return changes


def _mined(view: View) -> dict[str, MarketTag]:
    return {tag.tag: tag for tag in view.tags if tag.kind != TYPED and tag.status != REJECTED}
