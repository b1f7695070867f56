"""Ordering tags by how good a shelf each makes in this catalog, and how unlike the shelves before it that is."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from knowledge.vectors.bags import bags, vocabulary_of
from knowledge.vectors.word_vectors import Matrix
from tagging.mining.ngrams import Reals

SHELF = 20  # products that a shelf is judged by
FEWEST_PRODUCTS = 5
SAME_SHELF = 0.6  # a likeness from which a shelf adds nothing to the market
ALIKE_VECTORS = (0.5, 1.0)  # cosines between which two tags go from unrelated to the same


def shelf_quality(scores: Sequence[float]) -> float:
    return float(np.sum(scores) / SHELF) if len(scores) >= FEWEST_PRODUCTS else 0.0


def likeness(shelves: Sequence[Sequence[str]], vectors: Matrix) -> Matrix:
    """Return (tags, tags): the share of each shelf that another has too, or how alike the tags are if that is more."""
    ids = pa.array(shelves, pa.list_(pa.string()))
    holds = bags(ids, vocabulary_of(ids))
    shared = (holds @ holds.T).toarray() / np.maximum(holds.sum(axis=1), 1)[:, None]
    return np.maximum(shared, np.interp(vectors @ vectors.T, ALIKE_VECTORS, (0, 1)))


def order_tags(worth: Reals, alike: Matrix) -> tuple[Reals, Reals]:
    """Pick by maximal marginal relevance. Return each tag's score, and its likeness to any before it."""
    scores, likest = np.zeros(len(worth)), np.zeros(len(worth))
    is_left = np.ones(len(worth), bool)
    for _ in worth:
        gains = np.where(is_left, worth * (1 - 0.9 * likest), -1)
        best = gains.argmax()
        scores[best], is_left[best] = gains[best], False
        likest[is_left] = np.maximum(likest, alike[:, best])[is_left]
    return scores, likest
