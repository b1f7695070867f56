"""The small network that turns the evidence for one part of a tag into the chance that a product meets it.

`python -m benchmarks.reranker` fits its weights.
"""

import json
from functools import cache

import numpy as np

from knowledge.vectors.word_vectors import Matrix
from warehouse.resources import shipped_text

WEIGHTS = "reranker.json"


def log_odds(features: Matrix) -> Matrix:
    """`features` is (features, products)."""
    first, bias, second, direct, offset = _weights()
    hidden = first @ features  # (units, products)
    hidden += bias[:, None]
    return second @ np.maximum(hidden, 0, out=hidden) + direct @ features + offset


def chance(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds.clip(-60, 60)))


def logit(chances: np.ndarray) -> np.ndarray:
    return np.log((chances + 1e-12) / (1 - chances + 1e-12))


def shifted(chances: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Return the chances once `change` is added to their log-odds."""
    odds = np.exp(change)
    return chances * odds / (1 - chances + chances * odds)


@cache
def _weights() -> list[Matrix]:
    stored = json.loads(shipped_text(__package__, WEIGHTS))
    return [np.array(stored[name], np.float32) for name in ("first", "bias", "second", "direct", "offset")]
