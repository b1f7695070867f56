"""Merging the postings of several parts into those of a catalog, without inverting any of them again."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recall.index.arrays import load_arrays, save_arrays, save_pieces
from recall.index.picks import Picks
from recall.search.primitives import BLOCK, Ints

COMMON = 64  # a gram in one title of so many is quicker to count from a bitmap
FEWEST_AT_ONCE, MOST_ROUNDS = 2**19, 100  # postings; every round visits every part


def save_postings(parts: Sequence[Path], name: str, picks: Picks, folder: Path) -> None:
    """Save the arrays of `Postings` for the picked rows, a few grams at a time."""
    stored = [load_arrays(part, f"{name}_codes", f"{name}_edges", f"{name}_rows") for part in parts]
    destinations = picks.destinations()
    codes = np.unique(np.concatenate([own for own, _, _ in stored]))
    totals = np.zeros(len(codes) + 1, np.int64)
    for own, edges, _ in stored:
        totals[np.searchsorted(codes, own) + 1] += np.diff(edges)
    totals = np.cumsum(totals)
    cuts = np.searchsorted(totals, np.arange(0, totals[-1], max(FEWEST_AT_ONCE, totals[-1] // MOST_ROUNDS)))
    counts = np.zeros(len(codes), np.int64)

    def merged_rows() -> Iterator[Ints]:
        for first, end in pairwise(np.union1d(cuts, [len(codes)])):
            moves = zip(stored, destinations, strict=True)
            merged = _add([_move(part, places, codes[first:end], len(picks)) for part, places in moves])
            counts[first:end] = np.diff(merged.indptr)
            yield merged.indices.astype(np.int32, copy=False)

    save_pieces(folder, f"{name}_rows", np.empty(0, np.int32), merged_rows())
    edges = np.append(0, np.cumsum(counts[counts > 0]))
    save_arrays(folder, **{f"{name}_codes": codes[counts > 0], f"{name}_edges": edges})
    _save_bitmaps(name, edges, len(picks) + -len(picks) % BLOCK, folder)


def _move(part: list[np.ndarray], destinations: Ints, codes: np.ndarray, count: int) -> csr_array:
    """Return a part's postings for some consecutive codes, in their new rows."""
    own, edges, rows = part
    edges = edges[np.append(np.searchsorted(own, codes), np.searchsorted(own, codes[-1], "right"))]
    moved = destinations.take(rows[edges[0] : edges[-1]], mode="clip")  # quicker than checking
    postings = csr_array((moved >= 0, moved, (edges - edges[0]).astype(np.int32)), (len(codes), count))
    postings.eliminate_zeros()
    postings.sort_indices()
    return postings


def _add(postings: list[csr_array]) -> csr_array:
    half = len(postings) // 2
    return _add(postings[:half]) + _add(postings[half:]) if half else postings[0]


def _save_bitmaps(name: str, edges: np.ndarray, size: int, folder: Path) -> None:
    (rows,) = load_arrays(folder, f"{name}_rows")

    def bitmap(gram: int) -> NDArray[np.uint64]:
        holds = np.zeros(size, bool)
        holds[rows[edges[gram] : edges[gram + 1]].astype(np.intp)] = True
        return np.packbits(holds, bitorder="little").view(np.uint64)[None]

    common, bitmap_of = np.flatnonzero(np.diff(edges) * COMMON > size), np.full(len(edges) - 1, -1, np.int32)
    bitmap_of[common] = np.arange(len(common))
    save_arrays(folder, **{f"{name}_bitmap_of": bitmap_of})
    save_pieces(folder, f"{name}_bitmaps", np.empty((0, size // BLOCK), np.uint64), map(bitmap, common.tolist()))
