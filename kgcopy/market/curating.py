"""The verbs that record an operator's decisions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

from kgcopy.market import verbs
from kgcopy.market.service import Shelves
from kgcopy.runtime.options import check_known, takes

if TYPE_CHECKING:
    from kgcopy.market.effects import Effect
    from recall.curation.curation import Curation
    from recall.curation.curator import Notice
    from recall.curation.decisions import Decision

P = ParamSpec("P")


def _deciding(request: Callable[P, verbs.Signed]) -> Callable[Concatenate[Curating, P], list[Decision]]:
    def verb(self: Curating, asked: verbs.Signed) -> list[Decision]:
        return self.decide(asked)

    verb.__name__ = name = request.__name__.lower()
    verb.__qualname__, verb.__doc__ = f"Curating.{name}", request.__doc__
    return takes(request)(verb)


class Curating:
    """Each verb returns what it recorded, under one number or, if all of that already stood, what stands."""

    def __init__(self, shelves: Shelves, list_titles: Callable[[], list[str]]) -> None:
        self._shelves, self._list_titles = shelves, list_titles

    approve, reject = _deciding(verbs.Approve), _deciding(verbs.Reject)
    rename, merge, dismiss = _deciding(verbs.Rename), _deciding(verbs.Merge), _deciding(verbs.Dismiss)
    define, like, unlike = _deciding(verbs.Define), _deciding(verbs.Like), _deciding(verbs.Unlike)
    pin, ban, retype = _deciding(verbs.Pin), _deciding(verbs.Ban), _deciding(verbs.Retype)
    rule, campaign = _deciding(verbs.Rule), _deciding(verbs.Campaign)

    def decide(self, request: verbs.Signed) -> list[Decision]:
        from kgcopy.market.deciding import Decider
        from kgcopy.market.view import View

        seen = self._shelves.view()

        def decisions(curation: Curation) -> list[Decision]:
            return Decider(View(seen.current, curation, seen), self._list_titles).decide(request)

        return self._shelves.decision_file.add(decisions, request.author)

    def preview(self, verb: str, /, *arguments: Any, **options: Any) -> Effect:
        """Return what a verb, such as "ban", would touch with these arguments. Nothing is recorded."""
        from kgcopy.market.deciding import Decider
        from kgcopy.market.effects import preview

        check_known("verb", verb, verbs.VERBS)
        view, request = self._shelves.view(), verbs.VERBS[verb](*arguments, **options)
        return preview(view, Decider(view, self._list_titles).decide(request))

    @takes(verbs.Undo)
    def undo(self, request: verbs.Undo) -> list[Decision]:
        """Undo the author's own last decision, or anyone's by its number."""
        self._shelves.workspace.store.current()
        return self._shelves.decision_file.undo(request.number, request.author)

    def decisions(self, tag: str | None = None, scope: str = "shelf") -> list[Decision]:
        """Return every decision, undone ones included, oldest first; or those that now shape one shelf or list."""
        check_known("scope", scope, ("shelf", "list"))
        self._shelves.workspace.store.current()
        curation = self._shelves.decision_file.curation()
        if tag is None:
            return list(curation.decisions)
        curation = curation.lists if scope == "list" else curation
        return sorted([*curation.find(tag).shaping, *curation.bans], key=lambda it: it.number or 0)

    def notices(self) -> list[Notice]:
        """Return the pins that cannot be shown and the examples that have left the catalog."""
        return self._shelves.view().curator.notices()
