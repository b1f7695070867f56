"""The verbs for tags, their shelves, the operator's decisions and the weekly market."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgcopy.market.request import (
    SHELF_LENGTH,
    MarketRequest,
    RecallAllRequest,
    RecallRequest,
    ReviewRequest,
    ShelfOptions,
)
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import Texts, as_texts, takes
from kgcopy.runtime.snapshot import Current
from warehouse.errors import InputError

if TYPE_CHECKING:
    from kgcopy.market.tags import MarketTag, Proposal, Theme
    from kgcopy.market.view import View
    from kgcopy.market.weekly import Review, TagMarket
    from recall.curation.curator import Notice
    from recall.curation.decision_file import DecisionFile
    from recall.curation.decisions import Decision
    from recall.search.matches import Shelf
    from recall.shelves.reverse import Fit

Highlights = Callable[[list[str]], dict[str, tuple[str, str]]]  # a copy and its run, by product id


class Shelves:
    """Reading tags and shelves."""

    def __init__(self, workspace: OpenWorkspace) -> None:
        self.workspace = workspace
        self._last_view: View | None = None

    @cached_property
    def decision_file(self) -> DecisionFile:
        from recall.curation.decision_file import DecisionFile

        return DecisionFile(self.workspace.store.root)

    def tags(self, top: int | None = None, status: str | None = None) -> list[MarketTag]:
        """Return the tags: any that are surely rising, then the rest by strength, then the typed ones."""
        from recall.curation.curation import STATUSES

        if top is not None and top < 1:
            raise InputError(f"Cannot show {top} tags. Give --top 1 or more.")
        if status not in (None, *STATUSES):
            raise InputError(f"The status {status!r} is none of {', '.join(STATUSES)}.")
        return [tag for tag in self.view().tags if status in (None, tag.status)][:top]

    def proposals(self) -> list[Proposal]:
        """Return the proposed merges that are still open."""
        from kgcopy.market.tags import proposals_among

        return proposals_among(self.tags())

    def themes(self) -> list[Theme]:
        from kgcopy.market.tags import themes_among

        return themes_among(self.tags())

    @takes(RecallRequest)
    def recall(self, request: RecallRequest) -> Shelf:
        """Return the curated shelf for any phrase, or of products `like` these ids. `raw` is the bare ranking."""
        return self.recall_all([request.tag], request.top, **vars(request.part(ShelfOptions)))[0]

    @takes(RecallAllRequest)
    def recall_all(self, request: RecallAllRequest) -> list[Shelf]:
        """Return what `recall` would for each tag. Many tags are searched on several cores, or on a GPU."""
        from recall.shelves.shelves import Filters

        curator = self.workspace.current.bare_curator if request.raw else self.view().curator
        requests = [curator.request(tag, list(request.like)) for tag in request.tags]
        filters = Filters(list(request.categories), request.min_price, request.max_price)
        return curator.recaller.answer(requests, request.top, request.raw, filters, request.lazy)

    def tags_of(self, product: str, top: int = 10) -> list[Fit]:
        """Return the tags whose shelves the product is pinned to or fits."""
        from recall.shelves.reverse import find_tags

        return find_tags(self.view().curator, product, top)

    def view(self) -> View:
        from kgcopy.market.view import View

        current, curation, view = self.workspace.current, self.decision_file.curation(), self._last_view
        if view is None or view.current is not current or view.curation is not curation:
            self._last_view = view = View(current, curation, view)
        return view


class Curating:
    """Deciding. Each verb returns what it recorded, under one number. `author` is $KGCOPY_AUTHOR, else the login."""

    def __init__(self, shelves: Shelves, list_titles: Callable[[], list[str]]) -> None:
        self._shelves, self._list_titles = shelves, list_titles

    def approve(self, tags: Texts = (), *, top: int | None = None, author: str | None = None) -> list[Decision]:
        """Approve any phrases, and the pending ones among the `top` tags that are not rejected."""
        from kgcopy.market import deciding

        return self._decide(lambda view: deciding.approve(view, as_texts(tags), top), author)

    def reject(self, tags: Texts, *, author: str | None = None) -> list[Decision]:
        from kgcopy.market import deciding

        return self._decide(lambda _: deciding.judge("reject", as_texts(tags)), author)

    def rename(self, tag: str, name: str, *, author: str | None = None) -> list[Decision]:
        """Show a tag or a ranking list under another name. A shelf is still ranked by the old one."""
        from kgcopy.market import deciding

        titles = self._list_titles()
        return self._decide(lambda view: deciding.rename(view, tag, name, titles), author)

    def merge(self, tags: Texts, into: str, *, author: str | None = None) -> list[Decision]:
        from kgcopy.market import deciding

        return self._decide(lambda view: deciding.merge(view, as_texts(tags), into), author)

    def define(self, tag: str, products: Texts, *, author: str | None = None) -> list[Decision]:
        """Add example products, which then rank the tag's shelf in place of its words."""
        from kgcopy.market import deciding

        return self._decide(lambda view: deciding.define(view, tag, as_texts(products)), author)

    def pin(self, tag: str, product: str, position: int = 1, *, author: str | None = None) -> list[Decision]:
        from kgcopy.market import deciding

        return self._decide(lambda view: deciding.pin(view, tag, product, position), author)

    def ban(
        self,
        *,
        products: Texts = (),
        words: Texts = (),
        categories: Texts = (),
        tag: str | None = None,
        author: str | None = None,
    ) -> list[Decision]:
        """Keep products off one tag's shelf or, without a tag, off every shelf."""
        from kgcopy.market import deciding

        banned = as_texts(products), as_texts(words), as_texts(categories)
        return self._decide(lambda view: deciding.ban(view, *banned, tag), author)

    def undo(self, number: int | None = None, *, author: str | None = None) -> list[Decision]:
        """Undo the decisions with this number: by default the last that stand."""
        self._shelves.workspace.store.current()
        return self._shelves.decision_file.undo(number, author)

    def decisions(self) -> list[Decision]:
        """Return every decision, undone ones included, oldest first."""
        self._shelves.workspace.store.current()
        return list(self._shelves.decision_file.curation().decisions)

    def notices(self) -> list[Notice]:
        """Return the pins that cannot be shown and the examples that have left the catalog."""
        return self._shelves.view().curator.notices()

    def _decide(self, decide: Callable[[View], list[Decision]], author: str | None) -> list[Decision]:
        from kgcopy.market.view import View

        seen = self._shelves.view()
        return self._shelves.decision_file.add(lambda curation: decide(View(seen.current, curation, seen)), author)


class Market:
    """Reviewing and publishing. A shelf shows `top` products, and is hidden if fewer than `least` fit."""

    def __init__(self, shelves: Shelves, highlights: Highlights) -> None:
        self._shelves, self._highlights = shelves, highlights
        self._last_earlier: View | None = None

    @takes(ReviewRequest)
    def review(self, request: ReviewRequest) -> Review:
        """Return what changed since a snapshot, by default the one before the current, and what needs attention."""
        from kgcopy.market.weekly import compose_review

        view = self._shelves.view()
        return compose_review(view, self._earlier(view, request.since), request.top, request.least)

    @takes(MarketRequest)
    def market(self, request: MarketRequest) -> TagMarket:
        """Return the shelves of the approved tags and, for a `preview`, of so many pending ones."""
        from kgcopy.market.publication import Highlight
        from kgcopy.market.weekly import chosen_tags, compose_market

        view = self._shelves.view()
        if not (tags := chosen_tags(view, request.preview)):
            raise InputError(
                "No tag is approved, so there is nothing to publish. "
                "Run `kgcopy curate approve --top 30` or `kgcopy curate approve TAG`, "
                "or add --preview to see the shelves of pending tags."
            )
        market = compose_market(view, self._earlier(view, request.since), tags, request.top, request.least)
        written = self._highlights(market.products()) if request.with_copy else {}
        return replace(market, highlights={product: Highlight(*it) for product, it in written.items()})

    def export_market(self, path: str | os.PathLike[str], top: int = SHELF_LENGTH, **options: Any) -> TagMarket:
        """Write the market as .xlsx, .csv, .json or .html, and return it. The `options` are those of `market`."""
        from kgcopy.market.files import market_publication
        from kgcopy.market.publication import publisher

        write = publisher(Path(path).expanduser())
        market = self.market(top, **options)
        write(market_publication(market))
        return market

    def _earlier(self, view: View, since: int | None) -> View | None:
        from kgcopy.market.view import View
        from recall.index.index import is_current

        ledger = self._shelves.workspace.store.ledger()
        if since is None:
            since = view.current.snapshot.parent
            if since is None or not ledger.snapshots[since].kept:
                return None
            index = ledger.snapshots[since].stages.get("index")
            if not (
                index and is_current(self._shelves.workspace.folder / index)
            ):  # from before the first build, or an upgrade
                return None
        snapshot, last = ledger.find(since), self._last_earlier
        if last is None or last.current.snapshot != snapshot:
            last = View(Current(self._shelves.workspace.store, snapshot), view.curation)
        self._last_earlier = last = last if last.curation is view.curation else View(last.current, view.curation, last)
        return last
