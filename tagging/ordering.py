"""Ordering tags by how good a shelf each makes in this catalog, and how unlike the shelves before it that is."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from knowledge.vectors.bags import bags
from knowledge.vectors.word_vectors import Matrix
from tagging.mining.ngrams import Reals
from tagging.mining.tags import parts
from warehouse.inputs import SEARCH
from warehouse.progress import progress
from warehouse.reading.sifting import with_columns

SHELF = 20  # products that a shelf is judged by
FEWEST_PRODUCTS = 5
MOST_TRIED = 500  # proposals, beside those that are rising or coming into season
SHELVES_AT_ONCE = 100
FIRST_SCREEN = 10  # products
LEAST_SURENESS = 0.8  # their mean chance of fitting, for a tag to be offered
# The few best of many products may only look like a fit, so a short shelf from so small a share must be surer.
SLIVER, LEAST_SURENESS_OF_A_SLIVER = 0.0075, 0.93
SAME_SHELF = 0.6  # a likeness from which a shelf adds nothing to the market
ALIKE_VECTORS = (0.5, 1.0)  # cosines between which two tags go from unrelated to the same


class TriedShelf(NamedTuple):
    ids: Sequence[str]
    scores: Sequence[float]


def order_tags(
    tags: pa.Table, vectors: Matrix, fill: Callable[[list[str]], list[TriedShelf]], catalog: int
) -> pa.Table:
    """Return the tags worth listing in the order to offer them, with their `score`, `products`, `gap` and first `row`.

    `tags` are the proposals, with their trends, `reach` and `synonym_of`, and `catalog` counts the products.
    The order is: the new and rising that have products, the rest that fill a shelf of their own, gaps, and what else
    the copy or demand speaks of.
    """
    names, is_search = tags["tag"].to_pylist(), _true(pc.equal(tags["kind"], SEARCH))
    is_rising = _true(tags["rising"]) | _true(tags["new"])
    is_moving = is_rising | _true(tags["upcoming"])
    is_synonym = _true(tags["synonym_of"].is_valid()) & ~is_rising
    promise = tags["appeal"].to_numpy() * np.maximum(tags["reach"].to_numpy(), 0) ** 4 * ~is_synonym
    shelves = _try(names, np.lexsort((-promise, ~is_moving))[: is_moving.sum() + MOST_TRIED].tolist(), fill)
    sureness = np.zeros(len(names))
    sureness[list(shelves)] = [np.mean(shelf.scores[:FIRST_SCREEN]) if shelf.ids else 0 for shelf in shelves.values()]
    products = np.array([len(shelves[at].ids) if at in shelves else -1 for at in range(len(names))], int)

    moving = {names[at] for at in np.flatnonzero(is_moving & ~is_search)}
    is_echo = is_search & np.array([not moving.isdisjoint(parts(name)) for name in names], bool)
    needed = np.where(products < min(SHELF, SLIVER * catalog), LEAST_SURENESS_OF_A_SLIVER, LEAST_SURENESS)
    is_filled = (products >= FEWEST_PRODUCTS) & (sureness >= needed) & ~is_echo
    rivals = np.flatnonzero(is_filled & ~is_synonym)
    worth = tags["appeal"].to_numpy()[rivals] * sureness[rivals] ** 3 * np.cbrt(products[rivals] / SHELF)
    scores, likest = np.zeros(len(names)), np.ones(len(names))
    scores[rivals], likest[rivals] = _pick(
        worth, _likeness([shelves[at].ids for at in rivals.tolist()], vectors[rivals])
    )

    is_gap = is_moving & (products == 0)
    is_spoken = (tags["copies"].to_numpy() + tags["demand"].to_numpy() > 0) & ~is_echo
    is_offered = (likest < SAME_SHELF) | (is_moving & is_filled & ~is_synonym)
    groups = [is_rising & (products > 0) & ~is_echo, is_offered, is_gap, is_spoken]
    group = np.select(groups, range(len(groups)), len(groups))
    doubt = np.where(group == 0, tags["p_value"].fill_null(1).to_numpy(), 1)
    order = np.lexsort((products < FEWEST_PRODUCTS, -scores, doubt, group))
    found = {"score": scores, "products": pa.array(products, mask=products < 0), "gap": is_gap}
    return with_columns(tags, **found, row=np.arange(len(tags))).take(order[group[order] < len(groups)])


def _try(names: list[str], rows: list[int], fill: Callable[[list[str]], list[TriedShelf]]) -> dict[int, TriedShelf]:
    shelves: dict[int, TriedShelf] = {}
    with progress("Trying tags", len(rows), "tags") as bar:
        for first in range(0, len(rows), SHELVES_AT_ONCE):
            some = rows[first : first + SHELVES_AT_ONCE]
            shelves |= zip(some, fill([names[at] for at in some]), strict=True)
            bar.update(len(some))
    return shelves


def _likeness(shelves: Sequence[Sequence[str]], vectors: Matrix) -> Matrix:
    """Return (tags, tags): the share of each shelf that another has too, or how alike the tags are if that is more."""
    ids = pa.array(shelves, pa.list_(pa.string()))
    holds = bags(ids, pc.unique(ids.flatten()))
    shared = (holds @ holds.T).toarray() / np.maximum(holds.sum(axis=1), 1)[:, None]
    return np.maximum(shared, np.interp(vectors @ vectors.T, ALIKE_VECTORS, (0, 1)))


def _pick(worth: Reals, alike: Matrix) -> tuple[Reals, Reals]:
    """Pick by maximal marginal relevance. Return each tag's score, and its likeness to any picked before it."""
    scores, likest = np.zeros(len(worth)), np.zeros(len(worth))
    is_left = np.ones(len(worth), bool)
    for _ in worth:
        gains = np.where(is_left, worth * (1 - 0.9 * likest), -1)
        best = gains.argmax()
        scores[best], is_left[best] = gains[best], False
        likest[is_left] = np.maximum(likest, alike[:, best])[is_left]
    return scores, likest


def _true(column: pa.ChunkedArray) -> NDArray[np.bool_]:
    return column.fill_null(False).to_numpy()
