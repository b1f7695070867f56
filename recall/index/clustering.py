"""Sorting a large catalog into short lists of near neighbours.

k-means runs on two levels, which is quick enough to redo at every refresh. So the lists always fit the catalog,
whatever the model was trained on, and they depend on nothing but its vectors.
"""

from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from knowledge.vectors.word_vectors import Matrix
from recall.index.exact import flat_index, has_gpu, one_thread
from recall.search.primitives import UNIT, Lists
from recall.search.search import Clusters

LIST_LENGTH = 64  # products, on average
SAMPLE = 2**15  # products that the axes are found on
KEPT_ENERGY = 0.95  # of the vectors' squared length
CODE_STEP = 64  # a code fills whole cache lines
REACH = 0.35  # of a list's radius
SIMILARITY = 2**21  # the dot product of a code and a turned query that are alike
GROUP_ROUNDS, LIST_ROUNDS, MOST_EXAMPLES = 8, 4, 128
ROWS_AT_ONCE = 2**14


@one_thread()
def find_clusters(vectors: NDArray[np.int16]) -> Clusters:
    sample = np.divide(vectors[:: len(vectors) // SAMPLE + 1], UNIT, dtype=np.float32)
    with threadpool_limits(1, "blas"):  # the rest of the index is being assembled on the other cores
        axes = _main_axes(sample)
        steps = np.maximum(np.abs(sample @ axes).max(axis=0), 1e-3) / 127
        codes = np.concatenate([_encode(batch, axes / steps / UNIT) for batch in _batches(vectors)])

    index = flat_index(len(steps), has_gpu())
    groups = int(1.5 * (len(vectors) / LIST_LENGTH) ** 0.5) + 1
    _train(index, codes[:: len(codes) // (MOST_EXAMPLES * groups) + 1] * steps, groups, GROUP_ROUNDS)
    order, sizes = _sort(np.concatenate([index.search(batch * steps, 1)[1] for batch in _batches(codes)]))
    lists = [_divide(index, rows, codes[rows] * steps) for rows in np.split(order, np.cumsum(sizes)[:-1])]
    rows, sizes, centres, radii = map(np.concatenate, zip(*lists, strict=True))
    return Clusters(
        axes=np.rint((axes * steps).T * SIMILARITY).astype(np.int16, order="C"),
        centres=np.rint(centres / steps).astype(np.int8),
        reaches=(REACH * SIMILARITY * radii).astype(np.int32),
        lists=Lists(np.append(0, np.cumsum(sizes)), rows.astype(np.int32)),
        codes=codes.take(rows, axis=0),
    )


def _main_axes(sample: Matrix) -> Matrix:
    energies, axes = (part[..., ::-1] for part in np.linalg.eigh(sample.T @ sample))
    needed = np.searchsorted(np.cumsum(energies), KEPT_ENERGY * energies.sum())
    return np.ascontiguousarray(axes[:, : (needed // CODE_STEP + 1) * CODE_STEP])


def _batches(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)


def _encode(vectors: NDArray[np.int16], axes: Matrix) -> NDArray[np.int8]:
    return np.rint(vectors.astype(np.float32) @ axes).clip(-127, 127).astype(np.int8)


def _train(index: Any, points: Matrix, count: int, rounds: int) -> None:
    """Leave `count` centroids in the index."""
    clustering = faiss.Clustering(points.shape[1], count)
    clustering.niter, clustering.spherical = rounds, True
    clustering.min_points_per_centroid, clustering.max_points_per_centroid = 1, MOST_EXAMPLES
    index.reset()
    clustering.train(points, index)


def _sort(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the order that sorts the labels, and how often each occurs that does."""
    sizes = np.bincount(labels.ravel())
    return np.argsort(labels.ravel().astype(np.min_scalar_type(len(sizes))), kind="stable"), sizes[sizes > 0]


def _divide(index: Any, rows: np.ndarray, points: Matrix) -> tuple[np.ndarray, np.ndarray, Matrix, Matrix]:
    """Divide a group into lists. Return its rows in their order, and each list's size, centre and radius."""
    _train(index, points, len(rows) // LIST_LENGTH + 1, LIST_ROUNDS)
    order, sizes = _sort(index.search(points, 1)[1])
    points, starts = points[order], np.cumsum(sizes) - sizes
    centres = np.add.reduceat(points, starts) / sizes[:, None]
    squares = np.add.reduceat(np.einsum("ij,ij->i", points, points), starts) / sizes - (centres**2).sum(axis=1)
    return rows[order], sizes, centres, np.sqrt(np.maximum(squares, 0))
