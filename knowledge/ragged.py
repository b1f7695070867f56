"""Index arithmetic for lists of unequal length that lie side by side in one array."""

import numpy as np


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return `counts[i]` numbers from each `starts[i]` on: starts 5, 0 and counts 2, 3 give 5 6 0 1 2."""
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def places(groups: np.ndarray) -> np.ndarray:
    """Return each item's place within its group, for sorted groups: 3 3 7 7 7 gives 0 1 0 1 2."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)
