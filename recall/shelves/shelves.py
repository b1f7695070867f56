"""From a ranking to a shelf: only what fits, each product once, and no one kind or brand swamping the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from knowledge.linking.names import category_path
from knowledge.ragged import places
from recall.index.arrays import Mask
from recall.index.index import Index
from recall.search.negation import heeding_negation
from recall.search.ranking import CUT_OFF, Ranker, Ranking
from recall.shelves.variants import first_variants
from warehouse.errors import InputError

# Where good fits abound, a fair one has no place. The measure is the fifth best, since the very best may be a title
# stuffed with the tag.
BENCHMARK, WIDEST_GAP = 5, 0.13
POOL = 300  # candidates in a round, besides those that the shelf's length calls for
ROUNDS = 4
FEW_CODES = 30  # comparing with each is quicker than `np.isin`
# What a product's score loses for each better one like it.
CROWDING = {"types": 0.02, "families": 0.01, "brands": 0.015, "shops": 0.01}
UNTYPED = 0.08  # lost by a title that names no product: it crowds nothing, yet often fits by a stray word


@dataclass(frozen=True)
class Filters:
    """A product whose category or price is unknown does not pass a filter on it."""

    categories: Sequence[str] = ()
    min_price: float | None = None
    max_price: float | None = None

    def __post_init__(self) -> None:
        if self.min_price is not None and self.max_price is not None and self.min_price > self.max_price:
            raise InputError(f"No price is at least {self.min_price:g} and at most {self.max_price:g}.")

    def mask(self, index: Index) -> Mask:
        """Mark the products that are on sale and pass. The mask may be shared, and must not be changed."""
        masks = [index.on_sale]
        if self.categories:
            masks.append(in_categories(index, self.categories))
        if self.min_price is not None:
            masks.append(index.prices >= self.min_price)
        if self.max_price is not None:
            masks.append(index.prices <= self.max_price)
        return reduce(np.logical_and, masks)


def in_categories(index: Index, names: Sequence[str]) -> Mask:
    codes = [code for name in names for code in index.category_codes.get(category_path(name), ())]
    return _is_among(index.categories, codes)


def arrange(index: Index, shelf: Ranking, per_type: int | None, order: np.ndarray | None) -> Ranking:
    """Sort a shelf by `order`, a key for every row with NaN last, and keep the first `per_type` of each type."""
    if order is not None:
        shelf = shelf[np.argsort(order[shelf.rows], kind="stable")]
    return shelf[earlier_alike(index.types[shelf.rows]) < per_type] if per_type else shelf


def fill_shelf(index: Index, ranker: Ranker, allowed: Mask, top: int) -> Ranking:
    """Return up to `top` of the allowed products, in the order to show them."""
    ordered = _spread(index, _gather(index, ranker, heeding_negation(ranker, allowed), top))[: 3 * top + 20]
    titles = index.products["title"].take(ordered.rows).to_pylist()
    return _spread(index, ordered[first_variants(index.variants[ordered.rows], titles)])[:top]


def least_score(index: Index, ranker: Ranker, allowed: Mask) -> float:
    """Return the score that a product needs to stand on this shelf."""
    return _least_score(_best_variants(index, ranker.rank(POOL, allowed)))


def _least_score(ranking: Ranking) -> float:
    return max(CUT_OFF, ranking.scores[BENCHMARK - 1] - WIDEST_GAP) if len(ranking) >= BENCHMARK else CUT_OFF


def _gather(index: Index, ranker: Ranker, allowed: Mask, top: int) -> Ranking:
    """Search in rounds, each without the product types that already have more than a shelf could show."""
    found = Ranking(np.empty(0, np.int64), np.empty(0, np.float32))
    count = POOL + 2 * top
    for _ in range(ROUNDS):
        ranking = ranker.rank(count, allowed)
        rows, scores = np.append(found.rows, ranking.rows), np.append(found.scores, ranking.scores)
        found = _best_variants(index, Ranking(rows, scores))
        least = _least_score(found)
        found = found[found.scores >= least]
        if np.count_nonzero(ranking.scores >= least) < count // 2:
            break
        types, counts = np.unique(index.types[found.rows], return_counts=True)
        allowed = allowed & ~_is_among(index.types, types[(counts > max(top, POOL // 10)) & (types >= 0)].tolist())
        allowed[ranking.rows] = False
    return found


def _is_among(codes: np.ndarray, wanted: list[int]) -> Mask:
    if len(wanted) > FEW_CODES:
        return np.isin(codes, wanted, kind="table")
    is_wanted = np.zeros(len(codes), bool)
    for code in set(wanted):
        is_wanted |= codes == code
    return is_wanted


def _best_variants(index: Index, ranking: Ranking) -> Ranking:
    ranking = ranking.best_first()
    return ranking[np.sort(np.unique(index.variants[ranking.rows], return_index=True)[1])]


def _spread(index: Index, ranking: Ranking) -> Ranking:
    ranking = ranking.best_first()
    losses = sum(loss * earlier_alike(getattr(index, trait)[ranking.rows]) for trait, loss in CROWDING.items())
    losses += UNTYPED * (index.types[ranking.rows] < 0)
    return ranking[np.argsort(losses - ranking.scores, kind="stable")]


def earlier_alike(codes: np.ndarray) -> np.ndarray:
    """Count, for each code, its earlier occurrences. Unknown (-1) is like nothing."""
    order = np.argsort(codes, kind="stable")
    counts = np.empty(len(codes), np.int64)
    counts[order] = places(codes[order])
    return counts * (codes >= 0)
