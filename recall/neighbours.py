"""Product vectors in FAISS: searched exactly in a small catalog, through inverted lists in a large one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from knowledge.vectors import Matrix

Rows = NDArray[np.int64]

EXACT_UP_TO = 50_000  # products; an exact search of these takes under a millisecond
LISTS = 1024
PROBES = 128
TRAINING_SAMPLE = 40 * LISTS
FILE = "vectors.faiss"


def save_neighbours(vectors: Matrix, folder: Path) -> None:
    is_exact = len(vectors) <= EXACT_UP_TO
    layout = "SQfp16" if is_exact else f"IVF{LISTS},SQfp16"
    index = faiss.index_factory(vectors.shape[1], layout, faiss.METRIC_INNER_PRODUCT)
    if not is_exact:
        index.by_residual = False
        index.make_direct_map()
        index.train(vectors[np.random.default_rng(0).choice(len(vectors), TRAINING_SAMPLE, replace=False)])
    index.add(vectors)
    with (folder / FILE).open("wb") as file:  # FAISS's own fopen fails on Chinese paths on Windows
        faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))


class Neighbours:
    def __init__(self, folder: Path) -> None:
        self._mapped = np.memmap(folder / FILE, mode="r")  # the index points into this memory
        self._index = faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(self._mapped), len(self._mapped)))

    def search(self, vector: Matrix, count: int, allowed: NDArray[np.bool_] | None = None) -> Rows:
        """Return the rows of up to `count` allowed products, nearest first."""
        total = self._index.ntotal
        available = total if allowed is None else int(np.count_nonzero(allowed))
        if not available:
            return np.empty(0, np.int64)
        settings = faiss.SearchParametersIVF()
        # The fewer products a filter leaves, the more lists it takes to find as many.
        settings.nprobe = min(LISTS, max(PROBES * total, 8 * count * LISTS) // available)
        if allowed is not None:
            bitmap = np.packbits(allowed, bitorder="little")
            selector = faiss.IDSelectorBitmap(bitmap)
            settings.sel = selector
        with _one_thread():
            rows = self._index.search(vector[None], min(count, available), params=settings)[1][0]
        return rows[rows >= 0]  # a list that runs short is padded with -1

    def vectors(self, rows: Rows) -> Matrix:
        with _one_thread():
            return self._index.reconstruct_batch(rows)


@contextmanager
def _one_thread() -> Iterator[None]:
    """One query is too small to share out: the other threads would only spin."""
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)
