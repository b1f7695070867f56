"""The few array operations that a search spends its time in, defined in NumPy.

A cold start runs them as they stand, since Numba takes longer to load than NumPy to answer. Compiled code gets the
`loops` of the same names in their place. None of them sums fractions, so the two agree to the bit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.ragged import places, ranges

Ints = NDArray[np.int32]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]

UNIT, SHORT_UNIT = 2**14, 2**7  # the length of a unit vector in int16 and in int8
LOWEST = -(2**31)
BLOCK = 64  # rows; bitmaps and length factors are padded to whole blocks
EVERY = np.empty(0, bool)  # the mask that allows every product


class Lists(NamedTuple):
    """Lists of numbers that lie side by side."""

    edges: np.ndarray  # (lists + 1,)
    items: np.ndarray


class Postings(NamedTuple):
    """The rows that hold each gram. A common gram also has them as a bitmap."""

    codes: NDArray[np.uint32]  # (grams,) sorted
    edges: NDArray[np.int64]  # (grams + 1,)
    rows: Ints
    bitmap_of: Ints  # (grams,) -1 for none
    bitmaps: NDArray[np.uint64]  # (common grams, blocks)


class Grams(NamedTuple):
    """Those of a query's grams that some postings have."""

    places: NDArray[np.int64]
    shares: Bytes  # of the query


def to_fixed(vectors: np.ndarray) -> NDArray[np.int16]:
    return np.rint(vectors * UNIT).astype(np.int16)


def to_short(vectors: np.ndarray) -> NDArray[np.int8]:
    return np.rint(vectors * SHORT_UNIT).clip(-127, 127).astype(np.int8)


def dots(matrix: np.ndarray, rows: Ints | None, vector: NDArray[np.int16]) -> Ints:
    """Return the vector's dot product with some rows, or with all."""
    return np.einsum("ij,j->i", matrix if rows is None else matrix[rows], vector, dtype=np.int32)


def best(values: np.ndarray, count: int) -> Ints:
    """Return the places of the `count` greatest values, in order of place. Of equals, the earliest are taken."""
    if count >= len(values):
        return np.arange(len(values), dtype=np.int32)
    least = np.partition(values, -count)[-count]
    is_chosen = values > least
    is_chosen[np.flatnonzero(values == least)[: count - np.count_nonzero(is_chosen)]] = True
    return np.flatnonzero(is_chosen).astype(np.int32)


def members(lists: Lists, chosen: Ints, allowed: Mask, most: int) -> Ints:
    """Return the places in `lists.items` of each chosen list's first `most` allowed rows."""
    found, owners = _cells(lists, chosen)
    if len(allowed):
        is_allowed = allowed[lists.items[found]]
        found, owners = found[is_allowed], owners[is_allowed]
    return found[places(owners) < most].astype(np.int32)


def greatest(lists: Lists, chosen: Ints, values: Ints) -> Ints:
    """Return the greatest of the values of each chosen list's items, or `LOWEST` for an empty list."""
    found, (cells, owners) = np.full(len(chosen), LOWEST, np.int32), _cells(lists, chosen)
    np.maximum.at(found, owners, values[lists.items[cells]])
    return found


def tally(postings: Postings, grams: Grams, rows: Ints | slice) -> Bytes:
    """Return the sum, for each of the rows, of the shares of the grams that it holds."""
    sums = np.zeros(postings.bitmaps.shape[1] * BLOCK, np.uint8)
    for gram, share in zip(*grams, strict=True):
        sums[postings.rows[postings.edges[gram] : postings.edges[gram + 1]]] += share
    return sums[rows]


def best_tallies(postings: Postings, grams: Grams, factors: Bytes, allowed: Mask, count: int) -> tuple[Ints, Bytes]:
    """Return the `count` rows with the best products of tally and factor, but no zeros, and every row's tally.

    That of a row that is not allowed is zero.
    """
    sums = tally(postings, grams, slice(None))
    sums[: len(allowed)] *= allowed
    rows = np.flatnonzero(sums > 0).astype(np.int32)
    return rows[best(sums[rows].astype(np.int32) * factors[rows], count)], sums


def _cells(lists: Lists, chosen: Ints) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of the chosen lists' items, and which of those lists each is in."""
    counts = lists.edges[chosen + 1] - lists.edges[chosen]
    return ranges(lists.edges[chosen], counts), np.repeat(np.arange(len(chosen)), counts)
