"""The week's two documents: the review of what changed, and the market to publish."""

from dataclasses import dataclass, field, replace

from kgcopy.market.changes import GONE, NEW, RISING, Change, Comparison, tag_changes
from kgcopy.market.editions import Edition
from kgcopy.market.publication import Highlight, product_row
from kgcopy.market.stocking import Gap, MarketShelf, Overlap, find_overlaps, stock
from kgcopy.market.tags import MarketTag, Proposal, proposals_among
from kgcopy.market.view import View
from recall.curation.curation import APPROVED, PENDING
from recall.curation.curator import Notice
from recall.curation.decisions import Decision
from recall.curation.wording import say

STARTER_TAGS = 30


@dataclass(frozen=True)
class TagMarket:
    snapshot: int
    shelves: list[MarketShelf]
    gaps: list[Gap]
    overlaps: list[Overlap]
    notices: list[Notice]
    since: int | None  # the snapshot that `changes` start from, if there is one
    changes: list[Change]
    campaign: Decision | None = None
    highlights: dict[str, Highlight] = field(default_factory=dict)  # by product id

    def products(self) -> list[str]:
        return list(dict.fromkeys(match.id for shelf in self.shelves for match in shelf.matches))

    def summary(self) -> dict[str, int]:
        counts = {"shelves": len(self.shelves), "products": len(self.products()), "gaps": len(self.gaps)}
        return {"snapshot": self.snapshot, **counts}


@dataclass(frozen=True)
class Review:
    snapshot: int
    since: int | None
    published: str | None  # when the shelves that it compares with were published, if they were
    published_by: str | None
    new_tags: list[MarketTag]
    rising_tags: list[MarketTag]
    gone_tags: list[str]
    upcoming_tags: list[MarketTag]  # those about to come into season that nobody has decided on
    starter_tags: list[MarketTag]  # the strongest pending ones, until there is a publication to compare with
    products: list[Change]  # on the approved shelves, or the campaign's
    proposals: list[Proposal]  # those that are new and about such a shelf
    gaps: list[Gap]
    overlaps: list[Overlap]
    notices: list[Notice]
    pending: int  # tags
    top: int  # products a shelf
    least: int


def chosen_tags(view: View, campaign: Decision | None, preview: int = 0) -> list[MarketTag]:
    """Return a campaign's tags, or else the approved ones, with the first `preview` of the pending ones."""
    previewed = set([tag.tag for tag in view.tags if tag.status == PENDING][:preview])
    if campaign is None:
        return [tag for tag in view.tags if tag.status == APPROVED or tag.tag in previewed]
    by_key = {view.curation.key(tag.tag): tag for tag in view.tags}
    return [replace(by_key[view.curation.key(name)], status=APPROVED) for name in view.campaign_tags(campaign)]


def edition_of(
    view: View, shelves: list[MarketShelf], top: int, least: int, highlights: dict[str, Highlight]
) -> Edition:
    rows = {it.tag: [product_row(match, highlights, type=match.product_type) for match in it.matches] for it in shelves}
    return Edition.of(view, rows, top, least)


def compose_market(
    view: View, before: Edition | None, campaign: Decision | None, tags: list[MarketTag], top: int, least: int
) -> TagMarket:
    shelves, gaps = stock(view, tags, top, least)
    changes = []
    if before:
        changes = tag_changes(before, view) + Comparison(before, view, shelves, top).changes({gap.tag for gap in gaps})
    notices = view.curator.notices([view.curation.find(tag.tag) for tag in tags] if campaign else None)
    found = shelves, gaps, find_overlaps(view, shelves), notices
    return TagMarket(view.current.snapshot.number, *found, before.snapshot if before else None, changes, campaign)


def compose_review(view: View, before: Edition | None, market: TagMarket, top: int, least: int) -> Review:
    tags = {tag.tag: tag for tag in view.tags}
    watched = {it.tag for it in market.shelves} | {it.tag for it in market.gaps}
    known = {Proposal(*(view.curation.find(name).name for name in pair)) for pair in before.proposals} if before else ()
    pending, wanted = [tag for tag in view.tags if tag.status == PENDING], say("wanted")

    def names(kind: str) -> list[str]:
        return [change.tag for change in market.changes if change.change == kind]

    return Review(
        snapshot=market.snapshot,
        since=market.since,
        published=before.date if before else None,
        published_by=before.author if before else None,
        new_tags=[tags[name] for name in names(NEW)],
        rising_tags=[tags[name] for name in names(RISING)] if before else [tag for tag in view.tags if tag.rising],
        gone_tags=names(GONE),
        upcoming_tags=[tag for tag in pending if tag.upcoming],
        starter_tags=[] if (before and before.date) or market.campaign else pending[:STARTER_TAGS],
        products=[change for change in market.changes if change.id],
        proposals=[it for it in proposals_among(view.tags) if it not in known and watched & {it.tag, it.into}],
        gaps=market.gaps
        + [Gap(tag.tag, 0, wanted.en, wanted.zh) for tag in pending if tag.gap and tag.tag not in watched],
        overlaps=market.overlaps,
        notices=market.notices,
        pending=len(pending),
        top=top,
        least=least,
    )
