"""The operations of `primitives` as loops, for Numba to compile.

A search is bound by memory, so the loops fetch ahead and avoid branches. Numba widens every integer to 64 bits and
checks signed indices for wrapping: the casts undo both, without which nothing here is vectorised.
"""

# mypy: disable-error-code="call-arg"
# Numba itself passes an intrinsic its first argument.

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable
from numpy.typing import NDArray

from recall.search.intrinsics import add_where, prefetch
from recall.search.primitives import BLOCK, LOWEST, Bytes, Grams, Ints, Lists, Mask, Postings

AHEAD = 160  # cache lines
CACHE_LINE = 64  # bytes
BLOCKS_AT_ONCE = 512  # their tallies fit the first-level cache


@register_jitable(forceinline=True)
def _dots(matrix: np.ndarray, rows: Ints | None, vector: NDArray[np.int16], width: int) -> Ints:
    found, line = np.empty(len(matrix) if rows is None else len(rows), np.int32), CACHE_LINE // matrix.itemsize
    ahead, last = AHEAD * line // width + 1, len(found) - 1
    for at in range(len(found)):
        row, total = np.uint64(at if rows is None else rows[at]), np.int32(0)
        if rows is not None:
            for column in range(0, width, line):
                prefetch(matrix, rows[np.uint64(min(at + ahead, last))] * width + column)
        for column in range(width):
            total = np.int32(total + np.int32(matrix[row, column]) * np.int32(vector[column]))
        found[at] = total
    return found


def dots(matrix: np.ndarray, rows: Ints | None, vector: NDArray[np.int16]) -> Ints:
    # A width that is known when compiling unrolls, which halves the time.
    if len(vector) == 64:
        return _dots(matrix, rows, vector, 64)
    if len(vector) == 128:
        return _dots(matrix, rows, vector, 128)
    return _dots(matrix, rows, vector, len(vector))


@register_jitable
def _bisect(values: np.ndarray, count: int, slack: int) -> int:
    """Return a value that `count` of the values reach: the greatest, unless one lets at most `slack` more through."""
    low = high = values[0]
    for at in range(len(values)):
        low, high = min(low, values[at]), max(high, values[at])
    while low < high:
        middle, reaching = values.dtype.type((low + high + 1) >> 1), np.int32(0)
        for at in range(len(values)):
            reaching = np.int32(reaching + (values[at] >= middle))
        if reaching < count:
            high = values.dtype.type(middle - 1)
        elif reaching <= count + slack:
            return middle
        else:
            low = middle
    return low


def best(values: np.ndarray, count: int) -> Ints:
    if count >= len(values):
        return np.arange(len(values), dtype=np.int32)
    # Counting is vectorised, so bisection beats a heap: roughly over all the values, then exactly over those left.
    places, kept, least = np.empty(len(values) + 1, np.int32), np.uint64(0), _bisect(values, count, count)
    for at in range(len(values)):
        places[kept] = at
        kept += np.uint64(values[at] >= least)
    left = np.empty(kept, values.dtype)
    for at in range(len(left)):
        left[at] = values[np.uint64(places[at])]
    least, ties, kept = _bisect(left, count, 0), count, np.uint64(0)
    for at in range(len(left)):
        ties -= left[at] > least
    for at in range(len(left)):
        is_tie = (left[at] == least) & (ties > 0)
        ties -= is_tie
        places[kept] = places[at]
        kept += np.uint64(is_tie | (left[at] > least))
    return places[:count]


_any_best = register_jitable(best)


def members(lists: Lists, chosen: Ints, allowed: Mask, most: int) -> Ints:
    edges, rows, size = lists.edges, lists.items, 1
    for each in chosen:
        size += min(edges[each + 1] - edges[each], most)
        prefetch(rows, edges[each])
    places, kept = np.empty(size, np.int32), np.uint64(0)
    for each in chosen:
        first, count = np.uint64(edges[each]), np.uint64(min(edges[each + 1] - edges[each], most))
        if len(allowed):
            full = kept + count
            for place in range(first, np.uint64(edges[each + 1])):
                places[kept] = place
                kept += np.uint64(allowed[np.uint64(rows[place])])
                if kept == full:
                    break
        else:
            for at in range(count):
                places[kept + at] = first + at
            kept += count
    return places[:kept]


def greatest(lists: Lists, chosen: Ints, values: Ints) -> Ints:
    edges, items = lists
    firsts, lasts = np.empty(len(chosen), np.uint64), np.empty(len(chosen), np.uint64)
    for each in chosen:
        prefetch(edges, each)
    for at in range(len(chosen)):
        firsts[at], lasts[at] = edges[np.uint64(chosen[at])], edges[np.uint64(chosen[at] + 1)]
    found = np.empty(len(chosen), np.int32)
    for at in range(len(chosen)):
        coming = np.intp(firsts[np.uint64(min(at + AHEAD // 4, len(chosen) - 1))])
        prefetch(items, coming)
        prefetch(items, coming + CACHE_LINE // items.itemsize)
        most, cell = LOWEST, firsts[at]
        while cell < lasts[at]:
            most = max(most, values[np.uint64(items[cell])])
            cell += np.uint64(1)
        found[at] = most
    return found


def tally(postings: Postings, grams: Grams, rows: Ints) -> Bytes:
    rare = np.empty(postings.bitmaps.shape[1] * BLOCK, np.uint8)  # only the cells of `rows` mean anything
    for row in rows:
        rare[np.uint64(row)] = 0
    sums = np.zeros(len(rows), np.uint8)
    for gram, share in zip(*grams):  # noqa: B905 (Numba has no `strict`)
        if postings.bitmap_of[gram] < 0:
            for cell in range(np.uint64(postings.edges[gram]), np.uint64(postings.edges[gram + 1])):
                rare[np.uint64(postings.rows[cell])] += share
            continue
        bitmap = postings.bitmaps[postings.bitmap_of[gram]]
        for row in rows:
            prefetch(bitmap, row >> 6)
        for at, row in enumerate(rows):
            sums[at] += share * np.uint8(bitmap[np.uint64(row >> 6)] >> np.uint64(row & 63) & np.uint64(1))
    for at, row in enumerate(rows):
        sums[at] += rare[np.uint64(row)]
    return sums


def best_tallies(postings: Postings, grams: Grams, factors: Bytes, allowed: Mask, count: int) -> tuple[Ints, Bytes]:
    sums, peaks = np.empty(len(factors), np.uint8), np.empty(len(factors) // BLOCK, np.int32)
    blocks, weights, cursors = sums.reshape(-1, BLOCK), factors.reshape(-1, BLOCK), postings.edges[grams.places]
    for first in range(0, len(blocks), BLOCKS_AT_ONCE):
        last = min(first + BLOCKS_AT_ONCE, len(blocks))
        _tally_blocks(sums, first, last, postings, grams, cursors)
        for row in range(np.uint64(first * BLOCK), np.uint64(min(last * BLOCK, len(allowed)))):
            sums[row] *= allowed[row]
        for block in range(np.uint64(first), np.uint64(last)):
            peak = np.uint16(0)
            for at in range(BLOCK):
                peak = max(peak, np.uint16(blocks[block, at] * weights[block, at]))
            peaks[block] = peak
    chosen = _any_best(peaks, count)  # the best rows lie in the blocks with the best peaks
    least = max(peaks[chosen].min(), 1) if len(chosen) == count else 1
    rows, values = _reaching(blocks, weights, chosen, np.uint16(least))
    return rows[_any_best(values, count)], sums


@register_jitable
def _tally_blocks(sums: Bytes, first: int, last: int, postings: Postings, grams: Grams, cursors: np.ndarray) -> None:
    """Each rare gram's cursor moves on through its postings, as the blocks follow one another."""
    sums[first * BLOCK : last * BLOCK] = 0
    for at, gram in enumerate(grams.places):
        share, rows = grams.shares[at], postings.rows
        if postings.bitmap_of[gram] >= 0:
            bitmap = postings.bitmaps[postings.bitmap_of[gram]]
            for block in range(first, last):
                prefetch(bitmap, block + BLOCKS_AT_ONCE)
                add_where(sums, block * BLOCK, bitmap[np.uint64(block)], share)
        else:
            cell, end = np.uint64(cursors[at]), np.uint64(postings.edges[gram + 1])
            while cell < end and rows[cell] < last * BLOCK:
                prefetch(rows, np.intp(cell) + AHEAD)
                sums[np.uint64(rows[cell])] += share
                cell += np.uint64(1)
            cursors[at] = cell


@register_jitable
def _reaching(blocks: Bytes, weights: Bytes, chosen: Ints, least: np.uint16) -> tuple[Ints, Ints]:
    """Return the chosen blocks' rows whose weighted tallies reach the least, and those tallies."""
    rows, values, kept = np.empty(BLOCK * len(chosen), np.int32), np.empty(BLOCK * len(chosen), np.int32), 0
    for block in chosen:
        prefetch(blocks, block * BLOCK)
        prefetch(weights, block * BLOCK)
    for block in chosen:
        bits = np.uint64(0)
        for at in range(BLOCK):
            bits |= np.uint64(np.uint16(blocks[block, at] * weights[block, at]) >= least) << np.uint64(at)
        while bits:
            bit = np.intp(trailing_zeros(bits))
            rows[kept], values[kept] = block * BLOCK + bit, blocks[block, bit] * weights[block, bit]
            kept += 1
            bits &= bits - np.uint64(1)
    return rows[:kept], values[:kept]
