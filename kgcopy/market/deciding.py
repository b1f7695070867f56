"""From what an operator asks for to the decisions that record it. What is probably a slip is refused."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from kgcopy.market import verbs
from kgcopy.market.tags import TYPED, MarketTag, proposals_among
from kgcopy.market.view import View
from knowledge.linking.names import name_key
from recall.curation.curation import PENDING, REJECTED, Curation
from recall.curation.curator import FIT, ORDERS
from recall.curation.decisions import BOTH, LIST, LISTING, RULE, Decision
from recall.curation.wording import RefusalError, say
from recall.shelves.shelves import in_categories

# A space or a slash parts two Chinese words, but not `air max` or 华为 p30.
_BETWEEN_WORDS = re.compile(r"(?<=\w)\s*[、，,；;|]\s*(?=\D)|(?<=[一-鿿])[\s/／]+(?=[一-鿿])")


class Decider:
    """Has a method for each verb."""

    def __init__(self, view: View, list_titles: Callable[[], list[str]]) -> None:
        self._view, self._curation, self._list_titles = view, view.curation, list_titles

    def decide(self, request: verbs.Signed) -> list[Decision]:
        return getattr(self, type(request).__name__.lower())(request)

    def approve(self, request: verbs.Approve) -> list[Decision]:
        strongest = [tag for tag in self._view.tags if tag.status != REJECTED and tag.kind != TYPED][: request.top or 0]
        tags = [*request.tags, *(tag.tag for tag in strongest if tag.status == PENDING)]
        return self._judge("approve", tags, request) if tags or not request.top else []

    def reject(self, request: verbs.Reject) -> list[Decision]:
        return self._judge("reject", request.tags, request)

    def rename(self, request: verbs.Rename) -> list[Decision]:
        tag, name = request.tag.strip(), request.name.strip()
        decision = Decision(action="rename", tag=tag, scope=self._scope(request, tag), into=name)
        curation, known = self._names(decision.scope)
        if name_key(tag) not in known:
            raise RefusalError("no_tag", tag=tag)
        if name_key(name) in known and curation.key(name) != curation.key(tag):
            raise RefusalError("name_taken", name=name)
        return [decision]

    def merge(self, request: verbs.Merge) -> list[Decision]:
        decisions, into = [], request.into.strip()
        for tag in _some(request.tags, "tag to merge"):
            decision = Decision(action="merge", tag=tag, scope=self._scope(request, tag), into=into)
            curation, known = self._names(decision.scope)
            if curation.key(tag) == curation.key(into) and not curation.repeated(decision):
                raise RefusalError("already_one", tag=tag, into=into)
            if not request.force and (unknown := [name for name in (tag, into) if name_key(name) not in known]):
                raise RefusalError("no_tag", tag=unknown[0])
            if not request.force and curation.find(into).status == REJECTED != curation.find(tag).status:
                raise RefusalError("merge_into_rejected", tag=tag, into=into)
            decisions.append(decision)
        return decisions

    def dismiss(self, request: verbs.Dismiss) -> list[Decision]:
        key, into = self._curation.key, request.into
        named = set(map(key, request.tags if request.all or into else _some(request.tags, "tag, or give --all")))
        pairs = [
            (it.tag, it.into)
            for it in proposals_among(self._view.tags)
            if (not named or named & {key(it.tag), key(it.into)}) and (not into or key(into) == key(it.into))
        ]
        if not pairs:
            pairs = [(tag, into) for tag in request.tags if into and self._curation.is_dismissed(tag, into)]
        if not pairs:
            raise RefusalError("no_proposal")
        return [Decision(action="dismiss", tag=tag, into=into) for tag, into in pairs]

    def define(self, request: verbs.Define) -> list[Decision]:
        return self._judgements("example", request)

    def like(self, request: verbs.Like) -> list[Decision]:
        curator, tag = self._view.curator, self._curation.find(request.tag)
        for product in request.products:
            if (problem := curator.problem(tag, curator.row(product))) in ("banned", "never_shelved", "for_children"):
                raise RefusalError("cannot_like", product=product, tag=request.tag, problem=say(problem))
        return self._judgements("like", request)

    def unlike(self, request: verbs.Unlike) -> list[Decision]:
        return self._judgements("unlike", request)

    def pin(self, request: verbs.Pin) -> list[Decision]:
        tag, scope = request.tag.strip(), self._scope(request, request.tag)
        decision = self._about(request.product, action="pin", tag=tag, scope=scope, position=request.position)
        view = self._view.lists if scope == LIST else self._view
        if (problem := view.curator.pin_problem(view.curation.find(tag), decision)) and problem != "off_sale":
            raise RefusalError("cannot_pin", product=request.product, tag=tag, problem=say(problem))
        return [decision]

    def ban(self, request: verbs.Ban) -> list[Decision]:
        _some([*request.products, *request.words, *request.categories, *request.types], "product, word or category")
        tag = request.tag and request.tag.strip()
        ban: dict[str, Any] = {"action": "ban", "tag": tag, "scope": self._scope(request, tag) if tag else None}
        decisions = [self._about(product, **ban) for product in _distinct(request.products)]
        words = [word for listed in request.words for word in _BETWEEN_WORDS.split(listed)]
        for by, values in (("word", words), ("category", request.categories), ("type", request.types)):
            for value in _distinct(values):
                decisions.append(Decision(**ban, **dict[str, Any]({by: value})))
                if not request.force and self._view.curator.read_bans(decisions[-1:]).unnamed.all():
                    raise RefusalError(f"no_such_{by}", value=value)
        return decisions

    def rule(self, request: verbs.Rule) -> list[Decision]:
        saved = None if request.reset else self._curation.find(request.tag).rule
        given = vars(request) | {"categories": _distinct(request.categories) or None, "reverse": None}
        rule: dict[str, Any] = {
            name: getattr(saved, name, None) if given[name] is None else given[name] for name in RULE
        }
        if request.order or request.reverse:
            rule["reverse"] = request.reverse or None
        decision = Decision(action="rule", tag=request.tag.strip(), **rule)
        if not request.reset and all(value is None for value in rule.values()):
            raise RefusalError("nothing_named", what="price, category, quota or order")
        for category in request.categories:
            if not in_categories(self._view.curator.index, [category]).any():
                raise RefusalError("no_such_category", value=category)
        if request.order not in (None, FIT) and self._view.curator.sort_key(decision) is None:
            known = ", ".join([*ORDERS, *self._view.columns.names()])
            raise RefusalError("no_such_order", order=request.order, known=known)
        return [decision]

    def campaign(self, request: verbs.Campaign) -> list[Decision]:
        curation, name = self._curation, request.name.strip()
        saved = curation.campaigns.get(name_key(name))
        if not (saved or request.tags):
            raise RefusalError("no_campaign", campaign=name)
        for tag in request.tags:
            if curation.find(tag).status == REJECTED:
                raise RefusalError("rejected_in_campaign", tag=tag)
        kept = saved if saved and not request.reset else Decision(action="campaign", campaign=name)
        tags = {curation.key(tag): curation.find(tag).name for tag in _distinct([*(kept.tags or ()), *request.tags])}
        for tag in request.without:
            if not tags.pop(curation.key(tag), None):
                raise RefusalError("no_tag", tag=tag)
        starts, ends = request.starts or kept.starts, request.ends or kept.ends
        return [Decision(action="campaign", campaign=name, tags=list(tags.values()) or None, starts=starts, ends=ends)]

    def retype(self, request: verbs.Retype) -> list[Decision]:
        return [self._about(request.product, action="retype", type=request.type.strip())]

    def _judge(self, action: str, tags: Sequence[str], request: verbs.Scoped) -> list[Decision]:
        named = _some(tags, f"tag to {action}")
        return [Decision(action=action, tag=tag, scope=self._scope(request, tag)) for tag in named]

    def _judgements(self, action: str, request: verbs.Judgement) -> list[Decision]:
        return [self._about(it, action=action, tag=request.tag.strip()) for it in _some(request.products, "product")]

    def _about(self, product: str, **decided: Any) -> Decision:
        listing = self._view.curator.index.listing(self._view.curator.row(product))
        decided |= {name: listing[name] or None for name in LISTING}
        return Decision(product=listing["id"], **decided)

    def _scope(self, request: verbs.Scoped, name: str) -> str | None:
        if request.scope == LIST:
            if self._made_lists and name_key(name) not in self._lists:
                raise RefusalError("no_list", tag=name)
            return LIST
        if request.scope or name_key(name) in self._market or name_key(name) not in self._lists:
            return None
        if isinstance(request, verbs.Approve):  # it makes a shelf, unless there is a hidden list to show again
            return LIST if self._curation.lists.find(name).status == REJECTED else None
        return LIST if isinstance(request, verbs.Reject | verbs.Rename | verbs.Merge) else BOTH

    def _names(self, scope: str | None) -> tuple[Curation, set[str]]:
        if scope == LIST:
            return self._curation.lists, self._lists
        return self._curation, _keys(self._view.tags)

    @cached_property
    def _market(self) -> set[str]:
        """The names of the tags that are mined or have a verdict."""
        return _keys(tag for tag in self._view.tags if tag.kind != TYPED or tag.status != PENDING)

    @cached_property
    def _made_lists(self) -> list[str]:
        return self._list_titles()

    @cached_property
    def _lists(self) -> set[str]:
        decided = (name for tag in self._curation.lists.tags() for name in tag.names)
        return set(map(name_key, [*self._made_lists, *decided]))


def _keys(tags: Iterable[MarketTag]) -> set[str]:
    return {name_key(name) for tag in tags for name in (tag.tag, *tag.aliases)}


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(value.strip() for value in values))


def _some(values: Sequence[str], what: str) -> list[str]:
    if not values:
        raise RefusalError("nothing_named", what=what)
    return _distinct(values)
