"""Filling the shelves of a market, and finding those that are too short or too alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from kgcopy.market.tags import MarketTag
from kgcopy.market.view import View
from recall.curation.wording import say
from recall.search.matches import Match
from warehouse.progress import progress

MOST = 0.5  # of the shorter of two shelves


@dataclass(frozen=True)
class MarketShelf:
    tag: str
    status: str
    theme: str | None
    rising: bool | None
    examples: list[str]  # sentences of expert copy
    matches: list[Match]


@dataclass(frozen=True)
class Gap:
    tag: str
    products: int
    reason: str
    reason_zh: str


@dataclass(frozen=True)
class Overlap:
    tag: str
    other: str
    shared: int
    share: float  # of the shorter shelf


def stock(view: View, tags: list[MarketTag], top: int, least: int) -> tuple[list[MarketShelf], list[Gap]]:
    """Return the shelves that `least` products fit, cut to `top`, and the others as sourcing gaps."""
    shelves, gaps = [], []
    with progress("Filling shelves", len(tags), "tags") as bar:
        for tag in tags:
            shelf = view.shelf(tag.tag, max(top, least))
            if len(shelf) < least:
                reason = say("too_few", least=least)
                gaps.append(Gap(tag.tag, len(shelf), shelf.reason or reason.en, reason.zh))
            else:
                facts = (tag.tag, tag.status, tag.theme, tag.rising, tag.examples)
                shelves.append(MarketShelf(*facts, shelf.matches[:top]))
            bar.update()
    return shelves, gaps


def find_overlaps(view: View, shelves: list[MarketShelf]) -> list[Overlap]:
    """Return the pairs of shelves that share most of their products, counting variants as one."""
    holders = defaultdict(list)
    for at, shelf in enumerate(shelves):
        for key in _variant_keys(view, shelf.matches):
            holders[key].append(at)
    pairs = Counter(pair for held in holders.values() for pair in combinations(held, 2))
    overlaps = []
    for (first, second), shared in sorted(pairs.items()):
        share = shared / min(len(shelves[first].matches), len(shelves[second].matches))
        if share > MOST:
            overlaps.append(Overlap(shelves[first].tag, shelves[second].tag, shared, round(share, 2)))
    return sorted(overlaps, key=lambda overlap: -overlap.share)


def _variant_keys(view: View, matches: Iterable[Match]) -> set[int]:
    return {int(view.curator.index.variants[view.curator.row(match.id)]) for match in matches}
