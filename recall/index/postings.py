"""An inverted index: the rows that hold each gram."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from recall.index.arrays import Lists, Mask, Rows, load_arrays, save_arrays
from recall.index.grams import CODES, gram_code


def save_postings(folder: Path, name: str, grams: Lists) -> None:
    """Invert the grams of each row."""
    held = csr_array((np.ones(len(grams.items), bool), grams.items, grams.edges), (len(grams.edges) - 1, CODES)).tocsc()
    codes = np.flatnonzero(held.indptr[1:] > held.indptr[:-1])
    edges = np.append(held.indptr[codes], held.nnz)
    save_arrays(folder, **{f"{name}_codes": codes, f"{name}_edges": edges, f"{name}_rows": held.indices})


class Postings:
    def __init__(self, folder: Path, name: str) -> None:
        self._codes, self._edges, self._rows = load_arrays(folder, f"{name}_codes", f"{name}_edges", f"{name}_rows")
        self._unions: dict[tuple[str, ...], Rows] = {}

    def holders_of_any(self, grams: tuple[str, ...]) -> Rows:
        """The answer is kept, so this is for the few sets that every shelf asks about."""
        if grams not in self._unions:
            self._unions[grams] = np.unique(np.concatenate([self.holders(gram_code(gram)) for gram in grams]))
        return self._unions[grams]

    def holders(self, code: int) -> Rows:
        """Return the rows that hold a gram, in order."""
        first, last = self._codes.searchsorted([code, code + 1]).tolist()
        return self._rows[self._edges[first] : self._edges[last]]


def is_among(rows: Rows, holders: Rows) -> Mask:
    """`np.isin` for holders that are in order. It reads only a few of them."""
    if not len(holders):
        return np.zeros(len(rows), bool)
    return holders.take(holders.searchsorted(rows.astype(holders.dtype, copy=False)), mode="clip") == rows
