"""The week's two documents: the review of what changed, and the market to publish."""

from dataclasses import dataclass, field

from kgcopy.market.changes import GONE, NEW, RISING, Change, product_changes, tag_changes
from kgcopy.market.publication import Highlight
from kgcopy.market.stocking import Gap, MarketShelf, Overlap, find_overlaps, stock
from kgcopy.market.tags import MarketTag, Proposal, proposals_among
from kgcopy.market.view import View
from recall.curation.curation import APPROVED, PENDING
from recall.curation.curator import Notice


@dataclass(frozen=True)
class TagMarket:
    snapshot: int
    shelves: list[MarketShelf]
    gaps: list[Gap]
    overlaps: list[Overlap]
    notices: list[Notice]
    since: int | None  # the snapshot that `changes` start from, if there is one
    changes: list[Change]
    highlights: dict[str, Highlight] = field(default_factory=dict)  # by product id

    def products(self) -> list[str]:
        return list(dict.fromkeys(match.id for shelf in self.shelves for match in shelf.matches))


@dataclass(frozen=True)
class Review:
    snapshot: int
    since: int | None
    new_tags: list[MarketTag]
    rising_tags: list[MarketTag]
    gone_tags: list[str]
    products: list[Change]  # on the approved shelves
    proposals: list[Proposal]  # those that are new and about an approved tag
    gaps: list[Gap]
    overlaps: list[Overlap]
    notices: list[Notice]
    pending: int  # tags


def chosen_tags(view: View, preview: int) -> list[MarketTag]:
    """Return the approved tags and the first `preview` of the pending ones, in the order of the tag list."""
    previewed = set([tag.tag for tag in view.tags if tag.status == PENDING][:preview])
    return [tag for tag in view.tags if tag.status == APPROVED or tag.tag in previewed]


def compose_market(view: View, earlier: View | None, tags: list[MarketTag], top: int, least: int) -> TagMarket:
    shelves, gaps = stock(view, tags, top, least)
    since, changes = None, []
    if earlier:
        since = earlier.current.snapshot.number
        changes = tag_changes(earlier, view) + product_changes(stock(earlier, tags, top, least)[0], shelves)
    overlaps = find_overlaps(view, shelves)
    return TagMarket(view.current.snapshot.number, shelves, gaps, overlaps, view.curator.notices(), since, changes)


def compose_review(view: View, earlier: View | None, top: int, least: int) -> Review:
    approved = chosen_tags(view, 0)
    market = compose_market(view, earlier, approved, top, least)
    tags, watched = {tag.tag: tag for tag in view.tags}, {tag.tag for tag in approved}
    known = set(proposals_among(earlier.tags if earlier else []))

    def names(kind: str) -> list[str]:
        return [change.tag for change in market.changes if change.change == kind]

    return Review(
        snapshot=market.snapshot,
        since=market.since,
        new_tags=[tags[name] for name in names(NEW)],
        rising_tags=[tags[name] for name in names(RISING)] if earlier else [tag for tag in view.tags if tag.rising],
        gone_tags=names(GONE),
        products=[change for change in market.changes if change.id],
        proposals=[
            each for each in proposals_among(view.tags) if each not in known and watched & {each.tag, each.into}
        ],
        gaps=market.gaps,
        overlaps=market.overlaps,
        notices=market.notices,
        pending=sum(tag.status == PENDING for tag in view.tags),
    )
