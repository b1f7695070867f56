"""The products nearest to a vector: found exactly in a small catalog or on a GPU, else through the nearest lists."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from knowledge.vectors.word_vectors import Matrix
from recall.index.arrays import load_arrays, load_record, save_record
from recall.search.engine import Engine
from recall.search.primitives import UNIT, Ints, Mask
from recall.search.search import Clusters

if TYPE_CHECKING:
    from recall.index.exact import Exact

Rows = NDArray[np.integer]

EXACT_UP_TO = 10_000  # products; a search through lists would read most of them
SCANNED = 10  # products, times the root of the catalog's size
SCANNED_FOR_EACH = 10  # product that is asked for, at least
LEAST_SCANNED = 10_000  # products; fewer would save little time


def save_neighbours(vectors: NDArray[np.int16], folder: Path) -> None:
    if len(vectors) > EXACT_UP_TO:
        from recall.index.clustering import find_clusters

        save_record(folder, "clusters", find_clusters(vectors))


class Neighbours:
    def __init__(self, folder: Path) -> None:
        (self.fixed,) = load_arrays(folder, "vectors")
        has_lists = (folder / "clusters_codes.npy").exists()
        self._clusters = load_record(folder, "clusters", Clusters) if has_lists else None

    def vectors(self, rows: Rows) -> Matrix:
        return self.fixed[rows] / np.float32(UNIT)

    def search(self, engine: Engine, vector: NDArray[np.int16], count: int, allowed: Mask) -> Ints:
        """Return the rows of up to `count` allowed products, in no order."""
        total = len(self.fixed)
        if count >= total:
            return (np.flatnonzero(allowed) if len(allowed) else np.arange(total)).astype(np.int32)
        if self._clusters is None:
            return self._exact.search(vector, count, allowed)
        scanned = max(int(SCANNED * total**0.5), SCANNED_FOR_EACH * count, LEAST_SCANNED)
        return engine.nearest(self._clusters, vector, count, scanned, allowed)

    @cached_property
    def gpu(self) -> Exact | None:
        """The vectors on a GPU, where there is one and the catalog is large. The first use uploads them."""
        from recall.index.exact import Exact

        return Exact.on_gpu(self.fixed) if self._clusters else None

    @cached_property
    def _exact(self) -> Exact:
        from recall.index.exact import Exact

        return Exact(self.fixed)
