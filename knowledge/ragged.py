"""Index arithmetic for lists of unequal length that lie side by side in one array."""

import numpy as np


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return `counts[i]` numbers from each `starts[i]` on: starts 5, 0 and counts 2, 3 give 5 6 0 1 2."""
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def distinct(values: np.ndarray) -> np.ndarray:
    """`np.unique` by sorting, which is several times quicker than its hashing."""
    values, is_first = np.sort(values), np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return values.compress(is_first)


def places(groups: np.ndarray) -> np.ndarray:
    """Return each item's place within its group, for sorted groups: 3 3 7 7 7 gives 0 1 0 1 2."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def without_overlaps(start: np.ndarray, end: np.ndarray, best_first: np.ndarray) -> np.ndarray:
    """Return the spans that taking them greedily in the order `best_first` would keep, from left to right."""
    kept, left = [np.empty(0, np.int64)], best_first
    taken = np.zeros(end.max(initial=0), bool)
    while len(left):
        lengths = end[left] - start[left]
        firsts = np.cumsum(lengths) - lengths
        rank = np.repeat(np.arange(len(left)), lengths)
        characters = ranges(start[left], lengths)
        best = np.full(len(taken), len(left))
        np.minimum.at(best, characters, rank)
        wins = np.logical_and.reduceat(best[characters] == rank, firsts)
        kept.append(left[wins])
        taken[characters[wins[rank]]] = True
        left = left[~np.logical_or.reduceat(taken[characters], firsts)]
    spans = np.concatenate(kept)
    return spans[np.argsort(start[spans])]
