"""Rows that are picked from several parts. Nearly all follow one another, so large arrays are copied in runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recall.search.primitives import Ints


class Runs(NamedTuple):
    """Stretches of consecutive rows, each in one part."""

    parts: list[int]
    starts: list[int]
    stops: list[int]

    def of(self, arrays: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        return (arrays[part][start:stop] for part, start, stop in zip(*self, strict=True))

    def within(self, edges: Sequence[np.ndarray]) -> "Runs":
        """Return the runs of these rows' items, where each part's rows are lists with these edges."""
        firsts, joined = np.cumsum([0, *map(len, edges)])[self.parts], np.concatenate(edges)
        return Runs(self.parts, *(joined[firsts + np.array(rows, int)].tolist() for rows in (self.starts, self.stops)))


class Picks:
    """Pick i is row `sources[i]` of parts that have these sizes and are laid end to end."""

    def __init__(self, sizes: Sequence[int], sources: np.ndarray) -> None:
        self._sizes, self._edges, self._sources = sizes, np.cumsum([0, *sizes]), sources
        if np.bincount(sources).max(initial=0) > 1:
            raise ValueError("Two picks cannot share one row.")

    def __len__(self) -> int:
        return len(self._sources)

    def take(self, arrays: Sequence[np.ndarray]) -> np.ndarray:
        """Return the picks from an array of each part, which may be padded."""
        return np.concatenate([array[:size] for array, size in zip(arrays, self._sizes, strict=True)])[self._sources]

    def runs(self) -> Runs:
        sources, parts = self._sources, np.searchsorted(self._edges, self._sources, "right") - 1
        firsts = np.flatnonzero((np.diff(sources, prepend=-1) != 1) | (np.diff(parts, prepend=-1) != 0))
        starts = sources[firsts] - self._edges[parts[firsts]]
        return Runs(parts[firsts].tolist(), starts.tolist(), (starts + np.diff(firsts, append=len(sources))).tolist())

    def destinations(self) -> list[Ints]:
        """Return, for the rows of each part, their places among the picks, or -1."""
        places = np.full(self._edges[-1], -1, np.int32)
        places[self._sources] = np.arange(len(self._sources))
        return np.split(places, self._edges[1:-1])
