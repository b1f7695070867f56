"""Answering for any tag, from a trained model and an indexed catalog."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import reduce
from operator import and_, or_

import numpy as np

from knowledge.text.normalizing import normalize
from recall.curation.pins import place_pins
from recall.index.arrays import Mask
from recall.index.index import Index
from recall.search.matches import RankedShelf, Shelf
from recall.search.query import ANYTHING, Example, Query, QueryReader
from recall.search.ranking import Ranker, search_together
from recall.search.reading import TagReading
from recall.shelves.restrictions import NEVER_SHELVED, barred_traits
from recall.shelves.shelves import Filters, arrange, fill_shelf
from warehouse.blas import one_blas_thread
from warehouse.errors import InputError
from warehouse.garbage import collector_paused

NO_FILTERS = Filters()
ARRANGED = 500  # of the products that fit, the best so many are put in a saved order
LARGE_BATCH = 32  # requests; so many are worth the threads
MOST_THREADS = 2  # half of a search holds the interpreter's lock


@dataclass(frozen=True)
class Request:
    """All that decides a shelf, but for its length and filters."""

    tag: str
    ranker: Ranker
    names: Sequence[str]  # each may bar some goods
    spared: Sequence[Mask] = ()  # by each set of bans
    pins: Mapping[int, int] = field(default_factory=dict)  # row -> position, the oldest first
    per_type: int | None = None
    order: np.ndarray | None = None  # a sort key for every row, lowest first

    def allows(self) -> Mask:
        """Mark the products that may go on the shelf. The mask may be shared, and must not be changed."""
        unbarred = self.ranker.index.lacking(int(NEVER_SHELVED) | traits_barred_by(self.names))
        sold = () if self.ranker.query.names_goods else (self.ranker.index.is_goods,)  # 签证 finds visas; 返乡 does not
        return reduce(and_, (unbarred, *sold, *self.spared))


@dataclass(frozen=True)
class Recaller:
    reader: QueryReader
    index: Index

    def recall(self, tag: str, top: int, raw: bool = False, filters: Filters = NO_FILTERS) -> Shelf:
        """Return the tag's shelf before any curation or, if `raw`, the bare ranking."""
        return self.answer([self.request(tag)], top, raw, filters)[0]

    def request(self, tag: str) -> Request:
        return Request(tag, Ranker(self.index, self.read(tag)), [tag])

    def read(self, phrase: str) -> Query:
        return self.reader.read(phrase)

    def example(self, row: int) -> Example:
        rows = np.array([row])
        return Example(self.index.neighbours.vectors(rows)[0], self.index.type_vectors(self.index.types[rows])[0], row)

    def example_of(self, title: str, product_type: str | None) -> Example:
        """Return the example of a product that the index lacks."""
        return Example(self.reader.vector(title), self.reader.vector(product_type or ""))

    @one_blas_thread()
    def answer(
        self,
        requests: Sequence[Request],
        top: int,
        raw: bool = False,
        filters: Filters = NO_FILTERS,
        lazy: bool = False,
    ) -> list[Shelf]:
        """A large batch reads its matches on one core while it searches on another, unless it is `lazy`."""
        if top < 1:
            raise InputError(f"Cannot show {top} products. Give --top 1 or more.")
        top, passes = min(top, len(self.index)), filters.mask(self.index)
        if not top or not passes.any():
            return [Shelf(request.tag, [], "no product passes the filters") for request in requests]

        def answer_some(some: Sequence[Request]) -> list[Shelf]:
            if raw:
                search_together([request.ranker for request in some], top, passes)
            shelves = [self._shelf(request, top, raw, passes) for request in some]
            return shelves if lazy else [Shelf(it.tag, it.matches, it.reason, it.reading) for it in shelves]

        if len(requests) < LARGE_BATCH:
            return [self._shelf(request, top, raw, passes) for request in requests]

        shares = [requests[start : start + LARGE_BATCH // 2] for start in range(0, len(requests), LARGE_BATCH // 2)]
        with (
            collector_paused(),
            ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads,
        ):
            return [shelf for shelves in threads.map(answer_some, shares) for shelf in shelves]

    def _shelf(self, request: Request, top: int, raw: bool, passes: Mask) -> Shelf:
        ranker, pins = request.ranker, request.pins
        if raw:
            ranking = ranker.rank(top, passes)
        else:
            allowed = request.allows() & passes
            pins = {row: position for row, position in pins.items() if passes[row]}
            depth = max(top, ARRANGED) if request.per_type or request.order is not None else top
            ranking = fill_shelf(ranker, allowed, depth + len(pins))
            ranking = arrange(self.index, ranking, request.per_type, request.order)
            ranking = place_pins(self.index, ranker.score, ranking, pins)[:top]
        if not len(ranking):
            known = ranker.query.vector.any() or ranker.query.senses[0][0].role == ANYTHING
            reason = "no product fits it well enough" if known else "none of its words is known"
            return Shelf(request.tag, [], reason, TagReading.of(ranker.query))
        return RankedShelf(request.tag, ranker, ranking, pins)


def traits_barred_by(names: Iterable[str]) -> int:
    return reduce(or_, (int(barred_traits(normalize(name))) for name in names), 0)
