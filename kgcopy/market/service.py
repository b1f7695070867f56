"""The verbs that read tags and their shelves."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from kgcopy.market.request import (
    RecallAllRequest,
    RecallRequest,
    ShelfOptions,
)
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import takes
from warehouse.errors import InputError

if TYPE_CHECKING:
    from kgcopy.market.tags import MarketTag, Proposal, Theme
    from kgcopy.market.view import View
    from recall.curation.decision_file import DecisionFile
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

    def decided_tags(self) -> list[str]:
        """Return the tags that some decision is about, typed ones among them, but for the rejected."""
        from recall.curation.curation import REJECTED

        return [tag.name for tag in self.decision_file.curation().tags() if tag.status != REJECTED]

    def tags(self, top: int | None = None, status: str | None = None) -> list[MarketTag]:
        """Return the tags: the new and rising, then the rest by their shelves, then the typed ones."""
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
