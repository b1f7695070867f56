"""The verbs for tags, their shelves, the operator's decisions and the weekly market."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kgcopy.copywriting.service import Writing
from kgcopy.runtime.home import Texts, as_texts
from kgcopy.runtime.snapshot import Current
from warehouse.errors import InputError

if TYPE_CHECKING:
    from kgcopy.market.publication import Highlight
    from kgcopy.market.tags import MarketTag, Proposal, Theme
    from kgcopy.market.view import View
    from kgcopy.market.weekly import Review, TagMarket
    from recall.curation.curator import Notice
    from recall.curation.decision_file import DecisionFile
    from recall.curation.decisions import Decision
    from recall.search.matches import Shelf
    from recall.shelves.reverse import Fit

SHELF_LENGTH, SHORTEST_SHELF = 20, 5


class Shelves(Writing):
    """Reading tags and shelves."""

    _last_view: View | None = None

    @cached_property
    def decision_file(self) -> DecisionFile:
        from recall.curation.decision_file import DecisionFile

        return DecisionFile(self.folder)

    def tags(self, top: int | None = None, status: str | None = None) -> list[MarketTag]:
        """Return the tags: any that are surely rising, then the rest by strength, then the typed ones."""
        from recall.curation.curation import STATUSES

        if top is not None and top < 1:
            raise InputError(f"Cannot show {top} tags. Give --top 1 or more.")
        if status not in (None, *STATUSES):
            raise InputError(f"The status {status!r} is none of {', '.join(STATUSES)}.")
        return [tag for tag in self._view().tags if status in (None, tag.status)][:top]

    def proposals(self) -> list[Proposal]:
        """Return the proposed merges that are still open."""
        from kgcopy.market.tags import proposals_among

        return proposals_among(self.tags())

    def themes(self) -> list[Theme]:
        from kgcopy.market.tags import themes_among

        return themes_among(self.tags())

    def recall(
        self,
        tag: str = "",
        top: int = SHELF_LENGTH,
        *,
        like: Texts = (),
        raw: bool = False,
        categories: Texts = (),
        min_price: float | None = None,
        max_price: float | None = None,
    ) -> Shelf:
        """Return the curated shelf for any phrase, or of products `like` these ids. `raw` is the bare ranking."""
        return self.recall_all(
            [tag], top, like=like, raw=raw, categories=categories, min_price=min_price, max_price=max_price
        )[0]

    def recall_all(
        self,
        tags: Texts,
        top: int = SHELF_LENGTH,
        *,
        like: Texts = (),
        raw: bool = False,
        categories: Texts = (),
        min_price: float | None = None,
        max_price: float | None = None,
        lazy: bool = False,
    ) -> list[Shelf]:
        """Return what `recall` would for each tag. Many tags are searched on several cores, or on a GPU.

        `lazy` leaves their titles and reasons until they are read, which is quicker if ids and scores are enough.
        """
        from recall.shelves.shelves import Filters

        curator, examples = self.current.bare_curator if raw else self._view().curator, as_texts(like)
        requests = [curator.request(tag, examples) for tag in as_texts(tags)]
        return curator.recaller.answer(requests, top, raw, Filters(as_texts(categories), min_price, max_price), lazy)

    def tags_of(self, product: str, top: int = 10) -> list[Fit]:
        """Return the tags whose shelves the product is pinned to or fits."""
        from recall.shelves.reverse import find_tags

        return find_tags(self._view().curator, product, top)

    def _view(self) -> View:
        from kgcopy.market.view import View

        current, curation, view = self.current, self.decision_file.curation(), self._last_view
        if view is None or view.current is not current or view.curation is not curation:
            self._last_view = view = View(current, curation, view)
        return view


class Curating(Shelves):
    """Deciding. Each verb returns what it recorded, under one number. `author` is $KGCOPY_AUTHOR, else the login."""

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
        from kgcopy.rankings.stored import made_places

        titles = made_places(self.current)["list"].unique().to_pylist()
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
        self._store.current()
        return self.decision_file.undo(number, author)

    def decisions(self) -> list[Decision]:
        """Return every decision, undone ones included, oldest first."""
        self._store.current()
        return list(self.decision_file.curation().decisions)

    def notices(self) -> list[Notice]:
        """Return the pins that cannot be shown and the examples that have left the catalog."""
        return self._view().curator.notices()

    def _decide(self, decide: Callable[[View], list[Decision]], author: str | None) -> list[Decision]:
        from kgcopy.market.view import View

        seen = self._view()
        return self.decision_file.add(lambda curation: decide(View(seen.current, curation, seen)), author)


class Market(Curating):
    """Reviewing and publishing. A shelf shows `top` products, and is hidden if fewer than `least` fit."""

    _last_earlier: View | None = None

    def review(self, top: int = SHELF_LENGTH, *, least: int = SHORTEST_SHELF, since: int | None = None) -> Review:
        """Return what changed since a snapshot, by default the one before the current, and what needs attention."""
        from kgcopy.market.weekly import compose_review

        view = self._view()
        return compose_review(view, self._earlier(view, since), top, least)

    def market(
        self,
        top: int = SHELF_LENGTH,
        *,
        least: int = SHORTEST_SHELF,
        preview: int = 0,
        since: int | None = None,
        with_copy: bool = False,
    ) -> TagMarket:
        """Return the shelves of the approved tags and, for a `preview`, of so many pending ones."""
        from kgcopy.market.weekly import chosen_tags, compose_market

        view = self._view()
        if not (tags := chosen_tags(view, max(preview, 0))):
            raise InputError(
                "No tag is approved, so there is nothing to publish. "
                "Run `kgcopy curate approve --top 30` or `kgcopy curate approve TAG`, "
                "or add --preview to see the shelves of pending tags."
            )
        market = compose_market(view, self._earlier(view, since), tags, top, least)
        return replace(market, highlights=self._highlights(market.products())) if with_copy else market

    def export_market(
        self,
        path: str | os.PathLike[str],
        top: int = SHELF_LENGTH,
        *,
        least: int = SHORTEST_SHELF,
        preview: int = 0,
        since: int | None = None,
        with_copy: bool = False,
    ) -> TagMarket:
        """Write the market as .xlsx, .csv, .json or .html, and return it."""
        from kgcopy.market.files import market_publication
        from kgcopy.market.publication import publisher

        write = publisher(Path(path).expanduser())
        market = self.market(top, least=least, preview=preview, since=since, with_copy=with_copy)
        write(market_publication(market))
        return market

    def _highlights(self, products: list[str]) -> dict[str, Highlight]:
        from kgcopy.market.publication import Highlight

        written = self.write(ids=products, kind="short_highlight") if products else []
        return {it.id: Highlight(it.copy, it.run_id) for it in written if it.id and it.copy}

    def _earlier(self, view: View, since: int | None) -> View | None:
        from kgcopy.market.view import View
        from recall.index.index import is_current

        ledger = self._store.ledger()
        if since is None:
            since = view.current.snapshot.parent
            if since is None or not ledger.snapshots[since].kept:
                return None
            index = ledger.snapshots[since].stages.get("index")
            if not (index and is_current(self.folder / index)):  # from before the first build, or an upgrade
                return None
        snapshot, last = ledger.find(since), self._last_earlier
        if last is None or last.current.snapshot != snapshot:
            last = View(Current(self._store, snapshot), view.curation)
        self._last_earlier = last = last if last.curation is view.curation else View(last.current, view.curation, last)
        return last
