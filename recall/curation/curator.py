"""Shelves as the operator's decisions shape them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knowledge.vectors.word_vectors import Matrix, unit
from recall.curation.bans import Banned, BanReader, SparingRanker
from recall.curation.curation import CuratedTag, Curation
from recall.curation.decisions import Decision
from recall.search.matches import Shelf
from recall.search.query import LONGEST_TAG, Query
from recall.search.ranking import Ranker
from recall.search.recaller import NO_FILTERS, Recaller, Request, traits_barred_by
from recall.shelves.restrictions import NEVER_SHELVED, Trait
from recall.shelves.shelves import Filters
from warehouse.errors import InputError

GONE = "it has left the catalog"


@dataclass(frozen=True)
class Notice:
    """A pin that cannot be shown, or an example that the catalog has lost."""

    number: int | None
    action: str
    tag: str
    product: str | None
    title: str | None
    problem: str


@dataclass(frozen=True)
class Rules:
    banned: list[Banned]
    pins: dict[int, int]
    examples: list[Matrix]


class Curator:
    """One state of the decisions over one index. What it works out it keeps, and threads may share it."""

    def __init__(self, recaller: Recaller, curation: Curation, bans: BanReader | None = None) -> None:
        self.recaller, self.curation, self.index = recaller, curation, recaller.index
        self.bans = bans or BanReader(recaller)
        self._rules: dict[CuratedTag, Rules] = {}

    def recall(
        self, name: str, top: int, raw: bool = False, filters: Filters = NO_FILTERS, like: Sequence[str] = ()
    ) -> Shelf:
        """Return a tag's shelf. Products that it should be `like` stand in for its own meaning."""
        return self.recaller.answer([self.request(name, like)], top, raw, filters)[0]

    def request(self, name: str, like: Sequence[str] = ()) -> Request:
        tag = self.curation.find(name)
        rules = self.rules_of(tag)
        if like:
            query = self._query([], [self.vector(self.row(product)) for product in like])
        else:
            query = self._query(tag.phrases if tag.phrases or rules.examples else [tag.name], rules.examples)
        spared = [banned.unnamed for banned in rules.banned]
        ranker = SparingRanker(self.index, query, rules.banned) if rules.banned else Ranker(self.index, query)
        return Request(name or f"like {' '.join(like)}", ranker, tag.names, spared, rules.pins)

    def row(self, product: str) -> int:
        row = self.index.row_of(product.strip())
        if row is None:
            raise InputError(f"No product has the id {product!r}. `kgcopy recall` shows the ids of products.")
        return row

    def vector(self, row: int) -> Matrix:
        return self.index.neighbours.vectors(np.array([row]))[0]

    def is_banned(self, tag: CuratedTag, row: int) -> bool:
        return _is_banned(self.rules_of(tag).banned, row)

    def pin_problem(self, tag: CuratedTag, row: int | None) -> str | None:
        """Say why a pin of this product would not show."""
        return self._pin_problem(tag, self.rules_of(tag).banned, row)

    def notices(self) -> list[Notice]:
        notices = []
        for tag in self.curation.tags():
            for decision in (*tag.pins, *tag.examples):
                row = self._row_of(decision)
                if decision.action == "example" and row is not None:
                    continue
                if problem := self.pin_problem(tag, row):
                    about = (decision.number, decision.action, tag.name, decision.product, decision.title)
                    notices.append(Notice(*about, problem))
        return notices

    @cached_property
    def _banned_everywhere(self) -> list[Banned]:
        return [self.bans.read(self.curation.bans)] if self.curation.bans else []

    def rules_of(self, tag: CuratedTag) -> Rules:
        if not (tag.bans or tag.pins or tag.examples):
            return Rules(self._banned_everywhere, {}, [])
        if tag not in self._rules:
            banned = self._banned_everywhere + ([self.bans.read(tag.bans)] if tag.bans else [])
            pins: dict[int, int] = {}
            for pin in tag.pins:
                row = self._row_of(pin)
                if row is not None and pin.position and not self._pin_problem(tag, banned, row):
                    pins.pop(row, None)
                    pins[row] = pin.position
            examples = {example.product: self._example_vector(example) for example in tag.examples}
            self._rules[tag] = Rules(banned, pins, [vector for vector in examples.values() if vector is not None])
        return self._rules[tag]

    def _pin_problem(self, tag: CuratedTag, banned: list[Banned], row: int | None) -> str | None:
        if row is None:
            return GONE
        if _is_banned(banned, row):
            return "it is banned, and a ban beats a pin"
        traits = int(self.index.traits[row])
        if never := Trait(traits) & NEVER_SHELVED:
            return f"such goods ({str(never.name).lower().replace('_', ' ')}) are never shelved"
        # A pin overrules a guess at the season or the audience, but not this.
        if traits & Trait.CHILD & traits_barred_by(tag.names):
            return "children's goods stay off this shelf"
        return None

    def _row_of(self, decision: Decision) -> int | None:
        return self.index.row_of(decision.product or "")

    def _example_vector(self, example: Decision) -> Matrix | None:
        """An example that has left the catalog still counts, by its title."""
        if (row := self._row_of(example)) is not None:
            return self.vector(row)
        return self.recaller.read(example.title.strip()[:LONGEST_TAG]).vector if example.title else None

    def _query(self, phrases: list[str], examples: list[Matrix]) -> Query:
        """Each merged phrase has an equal say, and so have all the examples together."""
        queries = [self.recaller.read(phrase) for phrase in phrases]
        if examples:
            queries.append(Query([], unit(np.sum(examples, axis=0)), 0.0))
        if len(queries) == 1:
            return queries[0]
        return replace(queries[0], vector=unit(np.sum([query.vector for query in queries], axis=0)))


def _is_banned(banned: list[Banned], row: int) -> bool:
    return not all(each.spares(np.array([row]))[0] for each in banned)
