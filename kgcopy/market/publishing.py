"""The verbs of the operator's week: reviewing what changed, and publishing."""

from __future__ import annotations

import os
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgcopy.market.request import (
    SHELF_LENGTH,
    SHORTEST_SHELF,
    ExportRequest,
    MarketRequest,
    PublishRequest,
    ReviewRequest,
)
from kgcopy.market.service import Highlights, Shelves
from kgcopy.runtime.options import takes
from kgcopy.runtime.snapshot import Current
from knowledge.linking.names import name_key
from recall.curation.wording import RefusalError

if TYPE_CHECKING:
    from kgcopy.market.editions import Edition, Editions
    from kgcopy.market.storefront import CampaignState, PublishedShelf
    from kgcopy.market.tags import MarketTag
    from kgcopy.market.view import View
    from kgcopy.market.weekly import Review, TagMarket
    from recall.curation.decisions import Decision


class Market:
    """A shelf shows `top` products, and is hidden if fewer than `least` fit."""

    def __init__(self, shelves: Shelves, highlights: Highlights) -> None:
        self._shelves, self._highlights = shelves, highlights
        self._last_earlier: View | None = None

    @takes(ReviewRequest)
    def review(self, request: ReviewRequest) -> Review:
        """Return what changed since the last publication, and what needs attention."""
        from kgcopy.market.weekly import chosen_tags, compose_market, compose_review

        view = self._shelves.view()
        campaign, last = _campaign(view, request.campaign), self._editions.last(request.campaign)
        top = request.top or (last.top if last else SHELF_LENGTH)
        least = request.least or (last.least if last else SHORTEST_SHELF)
        tags = chosen_tags(view, campaign)
        before = last if last and not request.since else self._from_snapshot(view, request.since, tags, top, least)
        return compose_review(view, before, compose_market(view, before, campaign, tags, top, least), top, least)

    @takes(MarketRequest)
    def market(self, request: MarketRequest) -> TagMarket:
        """Return the shelves of a campaign, or of the approved tags and a `preview` of so many pending ones."""
        return self._compose(self._shelves.view(), request)

    @takes(PublishRequest)
    def publish(self, request: PublishRequest) -> TagMarket:
        """Make today's shelves the ones that a storefront gets, and that the next review starts from."""
        view = self._shelves.view()
        market = self._publishable(view, MarketRequest(**vars(request)))
        self._record(view, market, request)
        return market

    def export_market(self, path: str | os.PathLike[str], top: int = SHELF_LENGTH, **options: Any) -> TagMarket:
        """Write .xlsx, .csv, .json or .html. Unless it is a `draft` or a `preview`, this publishes the market too."""
        from kgcopy.market.files import market_publication
        from kgcopy.market.publication import publisher
        from warehouse.catalog import load_other_columns

        request, view = ExportRequest(top, **options), self._shelves.view()
        write = publisher(Path(path).expanduser(), replace(request, notes=request.notes or bool(request.preview)))
        market = self._publishable(view, request)
        ids = [match.id for shelf in market.shelves for match in shelf.matches]
        write(market_publication(market, load_other_columns(view.current.stages["catalog"], ids)))
        if not (request.draft or request.preview):
            self._record(view, market, request)
        return market

    def campaigns(self) -> list[CampaignState]:
        from kgcopy.market.storefront import CampaignState, state_of

        view, states = self._shelves.view(), []
        for it in view.curation.campaigns.values():
            last, about = self._editions.last(it.campaign), (view.campaign_tags(it), it.starts, it.ends, state_of(it))
            states.append(CampaignState(it.campaign or "", *about, last.date if last else None))
        return states

    def published(self, campaign: str | None = None) -> list[PublishedShelf]:
        """Return what a storefront may show today: of one campaign, or of the market and all that are running."""
        from kgcopy.market.storefront import RUNNING, published_shelves, state_of

        view = self._shelves.view()
        running = {key: it for key, it in view.curation.campaigns.items() if state_of(it) == RUNNING}
        asked = [it for key, it in {"": None, **running}.items() if campaign is None or key == name_key(campaign)]
        editions = [(it, edition) for it in asked if (edition := self._editions.last(it.campaign if it else None))]
        return [shelf for it, edition in editions for shelf in published_shelves(view, it, edition)]

    @cached_property
    def _editions(self) -> Editions:
        from kgcopy.market.editions import Editions

        return Editions(self._shelves.workspace.store.root)

    def _compose(self, view: View, request: MarketRequest) -> TagMarket:
        from kgcopy.market.changes import Change
        from kgcopy.market.publication import Highlight
        from kgcopy.market.weekly import chosen_tags, compose_market

        campaign, top, least = _campaign(view, request.campaign), request.top, request.least
        if not (tags := chosen_tags(view, campaign, request.preview)):
            raise RefusalError("nothing_approved")
        last = None if request.since else self._editions.last(request.campaign)
        before = last or self._from_snapshot(view, request.since, tags, top, least)
        market = compose_market(view, before, campaign, tags, top, least)
        if last and last.snapshot == market.snapshot and not market.changes:  # a second file of the same publication
            market = replace(market, since=last.since, changes=[Change(**change) for change in last.changes])
        written = self._highlights(market.products()) if request.with_copy else {}
        return replace(market, highlights={product: Highlight(*it) for product, it in written.items()})

    def _publishable(self, view: View, request: MarketRequest) -> TagMarket:
        from kgcopy.market.storefront import OVER, state_of

        market = self._compose(view, request)
        if market.campaign and state_of(market.campaign) == OVER:
            raise RefusalError("campaign_over", campaign=market.campaign.campaign, ends=market.campaign.ends)
        if not market.shelves:
            raise RefusalError("only_gaps", least=request.least)
        return market

    def _record(self, view: View, market: TagMarket, request: PublishRequest) -> None:
        from kgcopy.market.weekly import edition_of
        from recall.curation.decision_file import author_of, now

        edition = edition_of(view, market.shelves, request.top, request.least, market.highlights)
        edition = replace(edition, since=market.since, changes=list(map(asdict, market.changes)))
        self._editions.save(request.campaign, replace(edition, date=now(), author=author_of(request.author)))

    def _from_snapshot(
        self, view: View, since: int | None, tags: list[MarketTag], top: int, least: int
    ) -> Edition | None:
        """Return the shelves that a snapshot, by default the one before, would have under today's decisions."""
        from kgcopy.market.stocking import stock
        from kgcopy.market.view import View
        from kgcopy.market.weekly import edition_of

        store = self._shelves.workspace.store
        ledger, parent = store.ledger(), view.current.snapshot.parent
        if since is None and not (
            parent and ledger.snapshots[parent].kept and "index" in ledger.snapshots[parent].stages
        ):
            return None
        snapshot, last = ledger.find(since or parent), self._last_earlier
        if last is None or last.current.snapshot != snapshot:
            last = View(Current(store, snapshot), view.curation)
        self._last_earlier = last = last if last.curation is view.curation else View(last.current, view.curation, last)
        return edition_of(last, stock(last, tags, top, least)[0], top, least, {})


def _campaign(view: View, name: str | None) -> Decision | None:
    if name is not None and name_key(name) not in view.curation.campaigns:
        raise RefusalError("no_campaign", campaign=name)
    return None if name is None else view.curation.campaigns[name_key(name)]
