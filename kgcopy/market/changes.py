"""What differs between an earlier edition and today's shelves, and why."""

from collections.abc import Container
from dataclasses import dataclass

from kgcopy.market.editions import Edition, Row
from kgcopy.market.stocking import MarketShelf
from kgcopy.market.tags import TYPED
from kgcopy.market.view import View
from recall.curation.curation import REJECTED, CuratedTag
from recall.curation.decisions import SHELF, Decision
from recall.curation.wording import say
from recall.search.matches import PINNED, Match

NEW, GONE, RISING, ADDED, DROPPED = "new tag", "gone tag", "rising tag", "added", "dropped"
DEPTH = 200  # a dropped product that is among so many still fits

Cause = tuple[str, Decision | None]  # a code of recall/curation/wording.toml, and the decision behind it


@dataclass(frozen=True)
class Change:
    change: str
    tag: str
    id: str | None = None
    title: str | None = None
    reason: str | None = None
    reason_zh: str | None = None
    code: str | None = None
    decision: int | None = None


def tag_changes(before: Edition, after: View) -> list[Change]:
    """Return the tags that are newly mined, no longer mined and newly rising. Rejected ones are no news."""
    old: dict[str, bool] = {}
    for name, rising in before.mined.items():
        if (tag := after.curation.find(name)).status != REJECTED:
            old[tag.name] = old.get(tag.name, False) or rising
    new = {tag.tag: tag.rising for tag in after.tags if tag.kind != TYPED and tag.status != REJECTED}
    return [
        *(Change(NEW, name) for name in new if name not in old),
        *(Change(GONE, name) for name in old if name not in new),
        *(Change(RISING, name) for name, rising in new.items() if rising and not old.get(name)),
    ]


class Comparison:
    """Shelves are compared as far as both go, so another length is no change."""

    def __init__(self, before: Edition, view: View, shelves: list[MarketShelf], top: int) -> None:
        self._view, self._curator, top = view, view.curator, min(top, before.top)
        self._new = {shelf.tag: shelf.matches[:top] for shelf in shelves}
        self._old: dict[str, list[Row]] = {}
        for name, rows in before.shelves.items():
            self._old.setdefault(view.curation.find(name).name, []).extend(rows[:top])
        self._offers = before.offers_of([match.id for matches in self._new.values() for match in matches])
        self._stood = set(before.decisions)

    def changes(self, gaps: Container[str]) -> list[Change]:
        changes = []
        for name in dict.fromkeys([*self._new, *self._old]):
            tag, listings = self._view.curation.find(name), self._curator.bans.listings
            had = {it["id"]: (listings.row(it["id"], it["title"], it["type"]), it) for it in self._old.get(name, [])}
            has = {self._curator.row(match.id): match for match in self._new.get(name, [])}
            kept = {row for row, _ in had.values()}
            for row, match in has.items():
                if row not in kept:
                    cause = self._why_added(tag, row, match, is_reused=match.id in had)
                    changes.append(_change(ADDED, name, match.id, match.title, cause))
            for lost, was in had.values():
                if lost not in has:
                    cause = self._why_dropped(tag, lost, was, list(has), name in gaps)
                    changes.append(_change(DROPPED, name, was["id"], was["title"], cause))
        return changes

    def _why_added(self, tag: CuratedTag, row: int, match: Match, is_reused: bool) -> Cause:
        offer, rule = self._offers.get(match.id), tag.rule
        if tag.name not in self._old:
            return "new_shelf", None
        if offer and not offer["on_sale"]:
            return "back_on_sale", None
        for code, decisions in (("pinned", tag.pins * (match.status == PINNED)), ("liked", tag.judged_as("like"))):
            for decision in reversed(decisions):
                if self._curator.row_of(decision) == row:
                    return code, decision
        if not offer or is_reused:
            return "new_product", None
        if rule and offer["price"] != match.price and not _is_within(offer["price"], rule):
            return "repriced", None
        return ("decided", reshaping) if (reshaping := self._reshaping(tag)) else ("moved_up", None)

    def _why_dropped(self, tag: CuratedTag, row: int | None, was: Row, shelved: list[int], is_gap: bool) -> Cause:
        curator, index = self._curator, self._curator.index
        if row is None:
            return curator.bans.listings.loss(was["id"]), None
        if problem := curator.problem(tag, row):
            return problem, tag.rule if problem == "outside_rule" else curator.ban_of(tag, row)
        if tag.name not in self._new:
            return "shelf_too_short" if is_gap else "shelf_withdrawn", None
        if index.variants[row] in index.variants[shelved]:
            return "variant", None
        if index.products["title"][row].as_py() != was["title"]:
            return "retitled", None
        if reshaping := self._reshaping(tag):
            return "decided", reshaping
        return "outranked" if was["id"] in self._view.shelf(tag.name, DEPTH).ids else "unfit", None

    def _reshaping(self, tag: CuratedTag) -> Decision | None:
        """Return the last decision since the edition, or the last undoing, that may move more than it names."""
        curation = self._view.curation
        for it in reversed(curation.decisions):
            if bool(it.undone) == (it.number in self._stood) and it.holds_for(SHELF):
                is_wide = it.action in ("rule", "example", "like", "unlike", "merge") or (
                    it.action == "ban" and it.undone
                )
                if is_wide and (it.tag is None or curation.key(it.tag) == curation.key(tag.name)):
                    return it
        return None


def _is_within(price: float | None, rule: Decision) -> bool:
    if price is None:
        return rule.min_price is None and rule.max_price is None
    return (rule.min_price or 0) <= price and (rule.max_price is None or price <= rule.max_price)


def _change(change: str, tag: str, product: str, title: str, cause: Cause) -> Change:
    code, decision = cause
    return Change(change, tag, product, title, say(code).en, say(code).zh, code, decision.number if decision else None)
