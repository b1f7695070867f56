"""From a ranking to a shelf: only what fits, each product once, and no one kind or brand swamping the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from knowledge.linking.names import category_path
from knowledge.ragged import places
from recall.index.arrays import Mask
from recall.index.index import Index
from recall.search.ranking import CUT_OFF, Ranker, Ranking
from recall.search.reranker import logit
from recall.shelves.variants import first_of_each, first_variants
from warehouse.errors import InputError

LEAST_SHARE = 0.54  # of the best score: where good fits abound, a fair one has no place
LIKELY = 0.5  # unless some product is likelier to fit than not, the catalog has nothing for the tag
FIRST_ASKED, FIRST_SHOWN = 60, 50  # products in the first round; each later one has twice as many
SWAMPING = 100  # products of one type that fit, from which other types are looked for
FEW_CODES = 30  # comparing with each is quicker than `np.isin`
# What a product's log-odds lose, in the order of a shelf, for each better one like it.
TYPE_CROWDING, SELLER_CROWDING = {"types": 0.5, "families": 0.15}, {"brands": 0.25, "shops": 0.15}
OUTDATED = 4.0  # and what they lose for naming another year of the zodiac
SURE = 0.99  # no chance counts for more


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


def fill_shelf(ranker: Ranker, allowed: Mask, top: int) -> Ranking:
    """Return up to `top` of the allowed products, in the order to show them.

    It goes in rounds that do not depend on `top`, so a shorter shelf is always the start of a longer one.
    """
    asked, length = FIRST_ASKED, FIRST_SHOWN
    found, least = first_round(ranker, allowed)
    shelf, fresh = found[:0], found
    while True:
        shelf = _extended(ranker, shelf, found[found.scores >= least], length)
        is_exhausted = np.count_nonzero(fresh.scores >= least) < FIRST_SHOWN or len(fresh) == np.count_nonzero(allowed)
        if len(shelf) >= top or (is_exhausted and len(shelf) < length):
            return shelf[:top]
        asked, length = 2 * asked, 2 * length
        if not is_exhausted:
            allowed = allowed.copy()
            allowed[fresh.rows] = False
            fresh = ranker.search(asked, allowed)
            found = found.joined(fresh).best_first()


def first_round(ranker: Ranker, allowed: Mask) -> tuple[Ranking, float]:
    """Return a shelf's first candidates, best first, and the score that a product needs to stand on it."""
    index = ranker.index
    found = ranker.search(FIRST_ASKED, allowed)
    best = found.scores.max(initial=0)
    least = max(CUT_OFF, LEAST_SHARE * best) if best >= LIKELY else LIKELY
    types, counts = np.unique(index.types[found.rows[found.scores >= least]], return_counts=True)
    swamping = types[(counts >= SWAMPING) & (types >= 0)].tolist()
    if swamping and counts.max() > counts.sum() / 2 and not ranker.query.is_specific:
        others = allowed & ~_is_among(index.types, swamping)
        others[found.rows] = False
        found = found.joined(ranker.search(FIRST_ASKED, others)).best_first()
    return found, float(least)


def _extended(ranker: Ranker, shelf: Ranking, fitting: Ranking, length: int) -> Ranking:
    """Fill a shelf up to a length from the products that fit, which are in order. What it has stays in place."""
    index, pool = ranker.index, shelf.joined(fitting)
    pool = pool[first_of_each(index.variants[pool.rows])]
    size = 2 * length
    while True:  # comparing titles costs the most, so it is done for as few as will do
        some = _spread(ranker, pool, len(shelf))[:size]
        is_new = first_variants(index.variants[some.rows], index.titles(some.rows))
        is_new[: len(shelf)] = True
        if np.count_nonzero(is_new) >= length or size >= len(pool):
            kept = some[is_new]
            return _spread(ranker, shelf.joined(kept[len(shelf) :].best_first()), len(shelf))[:length]
        size *= 4


def _is_among(codes: np.ndarray, wanted: list[int]) -> Mask:
    if len(wanted) > FEW_CODES:
        return np.isin(codes, wanted, kind="table")
    is_wanted = np.zeros(len(codes), bool)
    for code in set(wanted):
        is_wanted |= codes == code
    return is_wanted


def _spread(ranker: Ranker, ranking: Ranking, fixed: int) -> Ranking:
    """Move products down that have many like them ahead. The `fixed` first stay, and the rest are in order."""
    # Where the tag asks for certain goods, another type is a fault and no variety.
    crowding = SELLER_CROWDING if ranker.query.is_specific else SELLER_CROWDING | TYPE_CROWDING
    losses = sum(loss * earlier_alike(getattr(ranker.index, trait)[ranking.rows]) for trait, loss in crowding.items())
    keys = losses + OUTDATED * ranker.is_outdated(ranking.rows) - logit(SURE * ranking.scores)
    keys[:fixed] = -np.inf
    return ranking[np.argsort(keys, kind="stable")]


def earlier_alike(codes: np.ndarray) -> np.ndarray:
    """Count, for each code, its earlier occurrences. Unknown (-1) is like nothing."""
    order = np.argsort(codes, kind="stable")
    counts = np.empty(len(codes), np.int64)
    counts[order] = places(codes[order])
    return counts * (codes >= 0)
