"""Building and searching the index with faiss-gpu, checked against the CPU, on random vectors."""

import argparse
import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np

from knowledge.vectors.word_vectors import unit
from recall.index.clustering import find_clusters
from recall.index.exact import MOST_ON_GPU, Exact, has_gpu
from recall.index.neighbours import SCANNED
from recall.search.primitives import EVERY, to_fixed
from recall.search.search import nearest

WIDTH, TOP, QUERIES, CHECKED = 128, 100, 1000, 200


def timed(label: str, work: Callable[[], Any]) -> Any:
    started, result = time.perf_counter(), work()
    print(f"{label}: {time.perf_counter() - started:.2f} s")
    return result


def check(label: str, found: list[np.ndarray], exact: np.ndarray, least: float) -> float:
    share = np.mean([np.isin(best, rows) for best, rows in zip(exact, found, strict=True)])
    print(f"  recall@{TOP} of {label}: {share:.4f}")
    if share < least:
        raise SystemExit(f"That is below {least:.4f}.")
    return share


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--products", type=int, default=1_000_000)
    count, random = options.parse_args().products, np.random.default_rng(0)
    if not has_gpu():
        raise SystemExit("FAISS sees no GPU. Install faiss-gpu in place of faiss-cpu.")
    topics = random.standard_normal((count // 500, WIDTH), np.float32)
    points = topics[random.integers(len(topics), size=count + QUERIES)]
    points += 0.7 * random.standard_normal(points.shape, np.float32)
    queries, vectors = np.split(to_fixed(unit(points * 0.97 ** np.arange(WIDTH, dtype=np.float32))), [QUERIES])
    exact = np.argpartition(-(queries[:CHECKED] @ vectors.T.astype(np.float32)), TOP)[:, :TOP]

    least = 0.0  # the CPU's lists set the bar for the GPU's
    for device in ("CPU", "GPU"):
        with patch("recall.index.clustering.has_gpu", return_value=device == "GPU"):
            clusters = timed(f"Clustering {count:,} vectors on the {device}", lambda: find_clusters(vectors))
        found = [nearest(clusters, query, 3 * TOP, SCANNED * int(count**0.5), EVERY) for query in queries[:CHECKED]]
        least = check("those lists, searched on the CPU", found, exact, least) - 0.01

    index = timed("Uploading", lambda: Exact(vectors, on_gpu=True))
    rows = timed(f"The nearest {MOST_ON_GPU:,} for {QUERIES:,} queries on the GPU", lambda: index.search_all(queries))
    check("the GPU's search", list(rows[:CHECKED, :TOP]), exact, 0.999)


if __name__ == "__main__":
    main()
