"""Answering for any tag, from a trained model and an indexed catalog."""

from collections.abc import Iterator
from dataclasses import dataclass

from knowledge.text import normalize
from recall.index import Index
from recall.query import QueryReader
from recall.ranking import Ranker, Ranking
from recall.restrictions import NEVER_SHELVED, barred_traits
from recall.shelves import POOL, Filters, fill_shelf
from warehouse.errors import InputError

NO_FILTERS = Filters()


@dataclass(frozen=True)
class Match:
    tag: str
    rank: int
    id: str
    title: str
    score: float
    because: list[str]
    product_type: str | None
    price: float | None
    sales: int | None
    category: str | None
    brand: str | None
    shop: str | None
    url: str | None


@dataclass(frozen=True)
class Shelf:
    tag: str
    matches: list[Match]
    reason: str | None = None  # why it is empty

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    def __len__(self) -> int:
        return len(self.matches)


@dataclass(frozen=True)
class Recaller:
    reader: QueryReader
    index: Index

    def recall(self, tag: str, top: int, raw: bool = False, filters: Filters = NO_FILTERS) -> Shelf:
        """Return the tag's shelf or, if `raw`, the bare ranking."""
        if top < 1:
            raise InputError(f"Cannot show {top} products. Give --top 1 or more.")
        top = min(top, len(self.index))
        query = self.reader.read(tag)
        ranker, allowed = Ranker(self.index, query), filters.mask(self.index.products)
        if not allowed.any():
            return Shelf(tag, [], "no product passes the filters")
        if raw:
            ranking = ranker.rank(POOL + top, None if allowed.all() else allowed)[:top]
        else:
            allowed &= self.index.traits & int(NEVER_SHELVED | barred_traits(normalize(tag))) == 0
            ranking = fill_shelf(self.index, ranker, allowed, top)
        if not len(ranking):
            return Shelf(
                tag, [], "no product fits it well enough" if query.vector.any() else "none of its words is known"
            )
        return Shelf(tag, self._matches(tag, ranker, ranking))

    def _matches(self, tag: str, ranker: Ranker, ranking: Ranking) -> list[Match]:
        products = self.index.products.take(ranking.rows).to_pylist()
        reasons = ranker.because(ranking.rows, [product["title"] for product in products])
        return [
            Match(tag=tag, rank=rank, score=round(score, 4), because=because, **product)
            for rank, (product, score, because) in enumerate(
                zip(products, ranking.scores.tolist(), reasons, strict=True), 1
            )
        ]
