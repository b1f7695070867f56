"""The lists as the operator's decisions shape them. A list's title is its tag."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import overload

import numpy as np

from kgcopy.market.publication import Highlight
from kgcopy.market.view import View
from kgcopy.rankings.arranging import unstated
from kgcopy.rankings.best_sellers import NEVER_RANKED
from kgcopy.rankings.finding import find_lists
from kgcopy.rankings.reasons import Reason
from kgcopy.rankings.request import BEST_SELLERS
from kgcopy.rankings.stored import StoredList, load_best_sellers, load_lists
from knowledge.linking.names import name_key
from knowledge.products.reader import glossary_reader
from knowledge.text.normalizing import spelling
from recall.curation.curation import REJECTED, CuratedTag
from recall.curation.curator import Curator, Notice
from recall.curation.pins import place_pins
from recall.search.matches import MATCHED, PINNED, Match
from recall.search.ranking import Ranking


@dataclass(frozen=True)
class Heading:
    title: str
    product_type: str
    keywords: list[str]
    size: int  # the distinct products that fit, before any ban


@dataclass(frozen=True)
class RankingList(Heading):
    matches: list[Match]


@dataclass(frozen=True)
class LeftOut:
    """A product that no list holds."""

    sales_rank: int  # among the catalog's distinct products
    id: str
    title: str
    sales: int | None
    reason_zh: str
    reason: str


@dataclass(frozen=True)
class Rankings:
    snapshot: int
    lists: list[RankingList]
    notices: list[Notice]  # pins on these lists that cannot show
    highlights: dict[str, Highlight] = field(default_factory=dict)  # by product id
    left_out: list[LeftOut] = field(default_factory=list)  # the best sellers that are on none of all the lists

    @overload
    def __getitem__(self, at: int) -> RankingList: ...
    @overload
    def __getitem__(self, at: slice) -> list[RankingList]: ...
    def __getitem__(self, at: int | slice) -> RankingList | list[RankingList]:
        return self.lists[at]

    def __iter__(self) -> Iterator[RankingList]:
        return iter(self.lists)

    def __len__(self) -> int:
        return len(self.lists)

    def products(self) -> list[str]:
        return list(dict.fromkeys(match.id for ranked in self.lists for match in ranked.matches))


class Board:
    """A stage of lists under one state of the decisions. Threads may share it."""

    def __init__(self, view: View, folder: Path, least: int) -> None:
        self.view, self.folder, self._least = view, folder, least
        self._lists: dict[str, tuple[str, StoredList]] = {}  # by the key of the name that the operator shows
        for listed in load_lists(folder):
            if (tag := view.curation.find(listed.title)).status != REJECTED:
                self._lists.setdefault(name_key(tag.name), (tag.name, listed))  # of two merged, the first stays

    def headings(self, words: list[str]) -> list[Heading]:
        """Return what the lists with these words are about, less those that bans or stock leave too short."""
        named = map(self._lists.__getitem__, self.with_words(words))
        return [_heading(*it) for it in named if len(_fill(self.view.curator, *it)[0]) >= self._least]

    def with_words(self, words: list[str]) -> list[str]:
        return find_lists({key: listed for key, (_, listed) in self._lists.items()}, words)

    def with_title(self, title: str) -> list[str]:
        return list({name_key(self.view.curation.find(title).name)} & self._lists.keys())

    def fill(self, keys: list[str], top: int, most: int | None = None) -> Rankings:
        """Return the first `most` of these lists that bans leave long enough."""
        curator, found = self.view.curator, Rankings(self.view.current.snapshot.number, [], [])
        for title, listed in map(self._lists.__getitem__, keys):
            ranking, pins, notices = _fill(curator, title, listed)
            if len(ranking) >= self._least:
                matches = _matches(curator, title, listed, ranking[:top], pins)
                found.lists.append(RankingList(**vars(_heading(title, listed)), matches=matches))
                found.notices.extend(notices)
            if len(found) == most:
                break
        return found

    def left_out(self, among: int) -> list[LeftOut]:
        """Return those of the `among` best sellers that no list holds, at any place, under the decisions."""
        curator, sellers = self.view.curator, load_best_sellers(self.folder, among)
        is_asked, is_held = np.zeros((2, len(curator.index)), bool)
        is_asked[[row for row, _ in sellers]] = True
        for title, listed in self._lists.values():
            if is_asked[listed.rows].any() or curator.retyped or curator.curation.find(title).pins:
                ranking = _fill(curator, title, listed)[0]
                is_held[ranking.rows] |= len(ranking) >= self._least
        missing = [(rank, row, reason) for rank, (row, reason) in enumerate(sellers, 1) if not is_held[row]]
        products = curator.index.products.take(np.array([row for _, row, _ in missing], np.intp)).to_pylist()
        return [
            LeftOut(rank, it["id"], it["title"], it["sales"], *(reason or Reason.DECISION).wording(it["product_type"]))
            for (rank, _, reason), it in zip(missing, products, strict=True)
        ]

    @cached_property
    def best_left_out(self) -> list[LeftOut]:
        """Where sales are unknown, nothing is a best seller."""
        return [product for product in self.left_out(BEST_SELLERS) if product.sales]


def _heading(title: str, listed: StoredList) -> Heading:
    return Heading(title, listed.product_type, list(listed.keywords), listed.size)


def _fill(curator: Curator, title: str, listed: StoredList) -> tuple[Ranking, dict[int, int], list[Notice]]:
    tag, best = curator.curation.find(title), Ranking(listed.rows, listed.scores)
    rules, notices = curator.rules_of(tag), list(_pin_notices(curator, tag, listed))
    best = _retyped(curator, listed, best) if curator.retyped else best
    for banned in rules.banned:
        best = best[banned.spares(best.rows)]
    refused = {curator.row_of(pin) for pin in tag.pins if pin.number in {notice.number for notice in notices}}
    pins = {row: at for row, at in rules.pins.items() if row not in refused}

    def score(rows: np.ndarray) -> np.ndarray:
        """A pinned product that did not rank has no score of its own."""
        known = dict(zip(listed.rows.tolist(), listed.scores.tolist(), strict=True))
        return np.array([known.get(row, 0) for row in rows.tolist()], np.float32)

    return place_pins(curator.index, score, best, pins), pins, notices


def _retyped(curator: Curator, listed: StoredList, best: Ranking) -> Ranking:
    """A product whose type the operator has corrected leaves its lists, and joins those of that type by its sales."""
    index, names = curator.index, glossary_reader().names
    is_own = {
        row: names.canonical(kind) == names.canonical(listed.product_type) for row, kind in curator.retyped.items()
    }
    best = best[np.array([is_own.get(row, True) for row in best.rows.tolist()], bool)]
    for row in (row for row, belongs in is_own.items() if belongs and row not in best.rows):
        is_allowed = index.on_sale[row] and not index.traits[row] & NEVER_RANKED
        if is_allowed and len(best) and not unstated(index.products["title"][row].as_py(), listed.keywords):
            *others, own = index.products["sales"].take(np.append(best.rows, row)).fill_null(0).to_pylist()
            at = sum(sales >= own for sales in others)
            best = Ranking(np.insert(best.rows, at, row), np.insert(best.scores, at, best.scores[max(at - 1, 0)]))
    return best


def _pin_notices(curator: Curator, tag: CuratedTag, listed: StoredList) -> Iterator[Notice]:
    """The title vouches for every product under it, so no pin can bring in one that it is not true of."""
    for pin in tag.pins:
        if problem := curator.pin_problem(tag, pin):
            yield curator.notice(pin, problem)
        elif word := unstated(curator.index.products["title"][curator.row_of(pin)].as_py(), listed.keywords):
            yield curator.notice(pin, "unstated", word=word)


def _matches(curator: Curator, title: str, listed: StoredList, ranking: Ranking, pins: dict[int, int]) -> list[Match]:
    products, matches = curator.index.products.take(ranking.rows).to_pylist(), list[Match]()
    for product, row, score in zip(products, ranking.rows.tolist(), ranking.scores.tolist(), strict=True):
        names = (name for name in (listed.product_type, product["product_type"]) if name)
        words = [*listed.keywords, *[name for name in names if name in name_key(product["title"])][:1]]
        because, status = [spelling(word, product["title"]) for word in words], PINNED if row in pins else MATCHED
        matches.append(Match(title, len(matches) + 1, score=round(score, 4), because=because, status=status, **product))
    return matches
