"""Exact search by FAISS, on a GPU where FAISS has one."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import faiss
import numpy as np
from numpy.typing import NDArray

from recall.search.primitives import Ints, Mask

logger = logging.getLogger(__name__)

MOST_ON_GPU = 2048  # FAISS refuses more results from a GPU
ROWS_AT_ONCE = 2**17


def has_gpu() -> bool:
    return faiss.get_num_gpus() > 0


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep FAISS to the calling thread. Its steps here are too small to share out: the other threads would spin."""
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)


def flat_index(width: int, on_gpu: bool) -> Any:
    index = faiss.IndexFlatIP(width)
    return faiss.index_cpu_to_all_gpus(index, ngpu=1) if on_gpu else index


class Exact:
    def __init__(self, vectors: NDArray[np.int16], on_gpu: bool = False) -> None:
        self._index, self._turn = flat_index(vectors.shape[1], on_gpu), threading.Lock()
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            self._index.add(vectors[start : start + ROWS_AT_ONCE].astype(np.float32))

    @classmethod
    def on_gpu(cls, vectors: NDArray[np.int16]) -> Self | None:
        try:
            return cls(vectors, on_gpu=True) if has_gpu() else None
        except RuntimeError as error:
            logger.warning("Searching on the CPU, as the GPU cannot take the index: %s", error)
            return None

    @one_thread()
    def search(self, vector: NDArray[np.int16], count: int, allowed: Mask) -> Ints:
        """Return up to `count` allowed rows, nearest first. Only the CPU filters."""
        settings = faiss.SearchParameters()
        if len(allowed):
            bitmap = np.packbits(allowed, bitorder="little")
            settings.sel = selector = faiss.IDSelectorBitmap(bitmap)  # noqa: F841 (the settings only point to it)
        rows = self._index.search(vector[None].astype(np.float32), count, params=settings)[1][0]
        return rows[rows >= 0].astype(np.int32)  # FAISS pads a short result with -1

    def search_all(self, vectors: NDArray[np.int16]) -> Ints:
        """Return as many of each vector's nearest rows as a GPU can, nearest first."""
        with self._turn:  # a GPU's index serves one thread at a time
            found = self._index.search(vectors.astype(np.float32), min(MOST_ON_GPU, self._index.ntotal))
        return found[1].astype(np.int32)
