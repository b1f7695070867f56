"""The products nearest to a vector, by FAISS: exactly in a small catalog or on a GPU, else through inverted lists."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from math import isqrt
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from knowledge.vectors.word_vectors import Matrix
from recall.index.arrays import Mask, Rows, load_arrays, save_arrays

logger = logging.getLogger(__name__)

UNIT = 200  # a unit vector is stored as 8-bit multiples of 1/UNIT; hardly any of its numbers is above 0.5
EXACT_UP_TO = 10_000  # products; a search through lists would read most of them
LISTS = 2  # times the root of the catalog's size
EXAMPLES_A_LIST, ROUNDS = 24, 4  # for k-means; more find no more neighbours
LEAST_SCANNED = 4_000  # products
SCANNED_FOR_EACH = 25  # product that is asked for
ALLOWED_FOR_EACH = 10  # and so many of them should pass a filter
SCANNED_BY_ROOT = 8  # times the root of the catalog's size
MOST_ON_GPU = 2048  # FAISS refuses more results from a GPU
ROWS_AT_ONCE = 2**16


def to_bytes(vectors: Matrix) -> NDArray[np.int8]:
    scaled = vectors * UNIT
    return np.rint(scaled, out=scaled).clip(-127, 127, out=scaled).astype(np.int8)


def from_bytes(vectors: NDArray[np.int8], rows: Rows) -> Matrix:
    return np.multiply(vectors.take(rows, axis=0), np.float32(1 / UNIT), dtype=np.float32)


def save_neighbours(vectors: NDArray[np.int8], folder: Path) -> None:
    """The lists are trained afresh, so they fit the catalog whatever the model was trained on."""
    count, width = vectors.shape
    lists = LISTS * isqrt(count) if count > EXACT_UP_TO else 1
    index: Any = faiss.index_factory(width, f"IVF{lists},SQ8_direct_signed", faiss.METRIC_INNER_PRODUCT)
    index.by_residual, index.cp.niter, index.cp.min_points_per_centroid = False, ROUNDS, 1
    if count:
        index.train(vectors[:: max(count // (EXAMPLES_A_LIST * lists), 1)].astype(np.float32))
    _add(index, vectors)
    save_arrays(folder, neighbours=faiss.serialize_index(index))  # FAISS cannot open a Chinese path on Windows


def _add(index: Any, vectors: NDArray[np.int8]) -> None:
    for start in range(0, len(vectors), ROWS_AT_ONCE):
        index.add(vectors[start : start + ROWS_AT_ONCE].astype(np.float32))


class Neighbours:
    def __init__(self, folder: Path, vectors: NDArray[np.int8]) -> None:
        self._vectors, self._gpu_turn = vectors, threading.Lock()
        (self._file,) = load_arrays(folder, "neighbours")
        self._index: Any = faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(self._file), len(self._file)))

    def vectors(self, rows: Rows) -> Matrix:
        return from_bytes(self._vectors, rows)

    def search(self, vectors: Matrix, count: int, allowed: Mask | None, on_gpu: bool = False) -> list[Rows]:
        """Return the rows of up to `count` allowed products for each vector, nearest first."""
        total = len(self._vectors)
        passing = total if allowed is None else int(np.count_nonzero(allowed))
        queries, count = to_bytes(vectors).astype(np.float32), min(count, passing)
        if not count or not len(queries):
            return [np.empty(0, np.int64)] * len(queries)
        if on_gpu and 2 * count * total <= MOST_ON_GPU * passing and self._gpu:
            with self._gpu_turn:  # a GPU's index serves one thread at a time, and takes no selector
                found = self._gpu.search(queries, MOST_ON_GPU)[1]
            return [(rows if allowed is None else rows[allowed[rows]])[:count] for rows in found]

        # Under a filter, the nearest allowed products lie farther out, so more lists are read.
        scanned = max(LEAST_SCANNED, SCANNED_FOR_EACH * count, SCANNED_BY_ROOT * isqrt(total))
        share = max(scanned / isqrt(passing * total), ALLOWED_FOR_EACH * count / passing)
        settings = faiss.SearchParametersIVF(nprobe=int(self._index.nlist * share) + 1)
        if allowed is not None and passing < total:
            bitmap = np.packbits(allowed, bitorder="little")
            settings.sel = selector = faiss.IDSelectorBitmap(bitmap)  # noqa: F841 (the settings only point to it)
        with _one_thread():
            found = self._index.search(queries, count, params=settings)[1]
            if (is_short := found[:, -1] < 0).any():  # all that the filter allows is far away
                settings.nprobe = self._index.nlist
                found[is_short] = self._index.search(queries[is_short], count, params=settings)[1]
        return [rows[rows >= 0] for rows in found]  # FAISS pads a short result with -1

    @cached_property
    def _gpu(self) -> Any:
        """An exact index on a GPU, where there is one and the catalog is large. The first use uploads the vectors."""
        if len(self._vectors) <= EXACT_UP_TO or not faiss.get_num_gpus():
            return None
        try:
            index = faiss.index_cpu_to_all_gpus(faiss.IndexFlatIP(self._index.d), ngpu=1)
            _add(index, self._vectors)
        except RuntimeError as error:
            logger.warning("Searching on the CPU, as the GPU cannot take the index: %s", error)
            return None
        return index


@contextmanager
def _one_thread() -> Iterator[None]:
    """Keep FAISS to the calling thread. Servers and batches have threads of their own, and OpenMP's would spin."""
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)
