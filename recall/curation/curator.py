"""Shelves as the operator's decisions shape them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from recall.curation.bans import Banned, BanReader, SparingRanker
from recall.curation.curation import CuratedTag, Curation
from recall.curation.decisions import Decision
from recall.curation.wording import RefusalError, say
from recall.index.arrays import Mask
from recall.search.matches import Shelf
from recall.search.query import Example, Query
from recall.search.ranking import Ranker
from recall.search.recaller import Recaller, Request, traits_barred_by
from recall.shelves.restrictions import NEVER_SHELVED, Trait
from recall.shelves.shelves import Filters

FIT, SALES, PRICE = ORDERS = ("fit", "sales", "price")

Column = Callable[[str], np.ndarray | None]  # the numbers in one of the user's own columns, by row


@dataclass(frozen=True)
class Notice:
    """A pin that cannot be shown, or an example or a rule's order that the catalog has lost."""

    number: int | None
    action: str
    tag: str
    product: str | None
    title: str | None
    problem: str
    problem_zh: str
    code: str


@dataclass(frozen=True)
class Rules:
    banned: list[Banned]  # by bans and by unlikes
    passes: Mask | None = None  # the shelf's prices and categories
    pins: dict[int, int] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    liked: list[Example] = field(default_factory=list)
    unliked: list[Example] = field(default_factory=list)
    unliked_rows: list[int] = field(default_factory=list)


class Curator:
    """One state of the decisions over one index. What it works out it keeps, and threads may share it."""

    def __init__(
        self, recaller: Recaller, curation: Curation, bans: BanReader | None = None, column: Column = lambda _: None
    ) -> None:
        self.recaller, self.curation, self.index = recaller, curation, recaller.index
        self.bans, self._column = bans or BanReader(recaller), column
        self._rules: dict[CuratedTag, Rules] = {}

    def recall(self, name: str, top: int) -> Shelf:
        return self.recaller.answer([self.request(name)], top)[0]

    def request(self, name: str, like: Sequence[str] = ()) -> Request:
        """Products that the shelf should be `like` stand in for the tag's own meaning."""
        tag = self.curation.find(name)
        rules = self.rules_of(tag)
        if like:
            query = self._query([], Rules([], examples=[self.recaller.example(self.row(product)) for product in like]))
        else:
            query = self._query(tag.phrases if tag.phrases or rules.examples else [tag.name], rules)
        spared = [banned.unnamed for banned in rules.banned] + ([] if rules.passes is None else [rules.passes])
        ranker = SparingRanker(self.index, query, rules.banned) if rules.banned else Ranker(self.index, query)
        request = Request(name or f"like {' '.join(like)}", ranker, tag.names, spared, rules.pins)
        return replace(request, per_type=tag.rule.per_type, order=self.sort_key(tag.rule)) if tag.rule else request

    def sort_key(self, rule: Decision) -> np.ndarray | None:
        """Return what orders a shelf, lowest first: the cheapest lead, and otherwise the highest numbers."""
        if rule.order in (None, FIT):
            return None
        shown = rule.order in ORDERS
        values = self.index.products[rule.order].to_numpy().astype(float) if shown else self._column(rule.order or "")
        if values is None or np.isnan(values).all():
            return None
        return values if (rule.order == PRICE) != bool(rule.reverse) else -values

    def row(self, product: str) -> int:
        row = self.index.row_of(product.strip())
        if row is None:
            raise RefusalError("no_product", product=product)
        return row

    def row_of(self, decision: Decision) -> int | None:
        return self.bans.row_of(decision)

    @cached_property
    def retyped(self) -> dict[int, str]:
        """The types that the operator has corrected, by row."""
        corrected = ((self.row_of(it), it.type) for it in self.curation.types.values())
        return {row: kind for row, kind in corrected if row is not None and kind}

    def is_banned(self, tag: CuratedTag, row: int) -> bool:
        return _is_banned(self.rules_of(tag).banned, row)

    def ban_of(self, tag: CuratedTag, row: int) -> Decision | None:
        """Return the last ban or unlike that keeps a product off the shelf."""
        bans = reversed([*self.curation.bans, *tag.bans, *tag.judged_as("unlike")])
        if not self.is_banned(tag, row):
            return None
        return next((ban for ban in bans if _is_banned([self.read_bans([ban])], row)), None)

    def read_bans(self, bans: Sequence[Decision]) -> Banned:
        return self.bans.read(bans, self.retyped)

    def problem(self, tag: CuratedTag, row: int) -> str | None:
        """Return the code of the reason why not even a pin would put this product on the shelf."""
        return self._problem(tag, self.rules_of(tag), row)

    def pin_problem(self, tag: CuratedTag, pin: Decision) -> str | None:
        row = self.row_of(pin)
        return self.bans.listings.loss(pin.product) if row is None else self.problem(tag, row)

    def notice(self, decision: Decision, code: str, **values: Any) -> Notice:
        wording, tag = say(code, **values), self.curation.find(decision.tag or "").name
        about = decision.number, decision.action, tag, decision.product, decision.title
        return Notice(*about, wording.en, wording.zh, code)

    def notices(self, tags: Iterable[CuratedTag] | None = None) -> list[Notice]:
        notices = []
        for tag in self.curation.tags() if tags is None else tags:
            for decision in (*tag.pins, *(it for it in tag.examples if self.row_of(it) is None)):
                if problem := self.pin_problem(tag, decision):
                    notices.append(self.notice(decision, problem))
            if tag.rule and tag.rule.order not in (None, FIT) and self.sort_key(tag.rule) is None:
                notices.append(self.notice(tag.rule, "order_lost", order=tag.rule.order))
        return notices

    @cached_property
    def _everywhere(self) -> Rules:
        return Rules([self.read_bans(self.curation.bans)] if self.curation.bans else [])

    def rules_of(self, tag: CuratedTag) -> Rules:
        if not tag.shaping:
            return self._everywhere
        if tag not in self._rules:
            self._rules[tag] = self._read_rules(tag)
        return self._rules[tag]

    def _read_rules(self, tag: CuratedTag) -> Rules:
        likes, unlikes, rule = tag.judged_as("like"), tag.judged_as("unlike"), tag.rule
        rules = Rules(
            self._everywhere.banned + ([self.read_bans(tag.bans + unlikes)] if tag.bans or unlikes else []),
            Filters(rule.categories or (), rule.min_price, rule.max_price).mask(self.index) if rule else None,
            examples=self._examples(tag.examples),
            liked=self._examples(likes),
            unliked=self._examples(unlikes),
            unliked_rows=[row for row in map(self.row_of, unlikes) if row is not None],
        )
        for pin in tag.pins:
            row = self.row_of(pin)
            if row is not None and pin.position and not self._problem(tag, rules, row):
                rules.pins.pop(row, None)
                rules.pins[row] = pin.position
        return rules

    def _problem(self, tag: CuratedTag, rules: Rules, row: int) -> str | None:
        traits = int(self.index.traits[row])
        if _is_banned(rules.banned, row):
            return "unliked" if row in rules.unliked_rows else "banned"
        if traits & NEVER_SHELVED:
            return "never_shelved"
        # A pin overrules a guess at the season or the audience, but not this.
        if traits & Trait.CHILD & traits_barred_by(tag.names):
            return "for_children"
        if not self.index.on_sale[row]:
            return "off_sale"
        return None if rules.passes is None or rules.passes[row] else "outside_rule"

    def _examples(self, decisions: list[Decision]) -> list[Example]:
        """A product that has left the catalog still counts, by its title."""
        examples = []
        for decision in {it.product: it for it in decisions}.values():
            if (row := self.row_of(decision)) is not None:
                examples.append(self.recaller.example(row))
            elif decision.title:
                examples.append(self.recaller.example_of(decision.title, decision.product_type))
        return examples

    def _query(self, phrases: list[str], rules: Rules) -> Query:
        query = self.recaller.reader.merge(phrases, [example.vector for example in rules.examples])
        return replace(query, liked=rules.liked, unliked=rules.unliked)


def _is_banned(banned: list[Banned], row: int) -> bool:
    return not all(each.spares(np.array([row]))[0] for each in banned)
