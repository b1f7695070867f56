"""Counting runs of words, with what it takes to tell a phrase from a fragment."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ids = NDArray[np.integer]
Reals = NDArray[np.floating]

BREAK = 0
FIGURE = "0"  # stands for every number and long Latin word, so that 片装 is seen to hang on its 30


@dataclass(frozen=True)
class Stream:
    """Texts end to end as word ids, with `BREAK` between texts and for punctuation."""

    vocabulary: NDArray[np.object_]
    lengths: Ids  # of each word of the vocabulary
    ids: Ids
    rows: Ids  # the text that each position is in

    def spell(self, starts: Ids, size: int) -> list[tuple[str, ...]]:
        return list(map(tuple, self.vocabulary[self.ids[starts[:, None] + np.arange(size)]]))


@dataclass(frozen=True)
class Ngrams:
    """The frequent runs of `size` words. `starts` and `which` have an entry an occurrence, the rest one a run."""

    size: int
    starts: Ids
    which: Ids
    first: Ids  # where each run first starts
    counts: Ids
    cohesion: Reals  # normalised pointwise mutual information at the weakest joint; 1 for a single word

    def mean(self, values: NDArray) -> Reals:
        """Average a value of each occurrence over each run."""
        return np.bincount(self.which, values, len(self.counts)) / self.counts

    def entropy(self, neighbours: Ids) -> Reals:
        """Return the entropy, in nats, of each run's neighbours. Every break counts as a different one."""
        real = neighbours != BREAK
        base = int(neighbours.max(initial=0)) + 1
        keys, times = np.unique(self.which[real].astype(np.int64) * base + neighbours[real], return_counts=True)
        return np.log(self.counts) - np.bincount(keys // base, times * np.log(times), len(self.counts)) / self.counts


def encode(words: pa.ListArray | pa.ChunkedArray) -> Stream:
    flat = pc.list_flatten(words)
    distinct = pc.unique(flat)
    spelt = pc.if_else(pc.match_substring_regex(distinct, "[0-9]|[a-z]{4}"), FIGURE, distinct)
    known = pc.unique(spelt.filter(pc.match_substring_regex(spelt, rf"^(?:[\p{{Han}}a-z]+|{FIGURE})$")))
    rows = pc.list_parent_indices(words).to_numpy()
    places = np.arange(len(flat)) + rows + 1
    ids, row_of = np.zeros((2, len(flat) + len(words) + 1), np.int32)
    ids[places] = pc.index_in(spelt, known).fill_null(-1).take(pc.index_in(flat, distinct)).to_numpy() + 1
    row_of[places] = rows
    vocabulary = np.array(["", *known.to_pylist()], object)
    return Stream(vocabulary, np.append(0, pc.utf8_length(known)), ids, row_of)


def count_ngrams(stream: Stream, longest: int, fewest: int) -> Iterator[Ngrams]:
    """Yield the runs of 1 to `longest` words that occur at least `fewest` times.

    A run is only counted where both of its shorter runs are frequent, so each size costs less than the last.
    """
    ids, total = stream.ids, int(np.count_nonzero(stream.ids))
    starts: Ids = np.flatnonzero(ids).astype(np.int32)
    keys: Ids = ids[starts].astype(np.int64)
    counts_at: list[Ids] = []  # for each size, the count of the run that starts at each position
    for size in range(1, longest + 1):
        _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        frequent = counts >= fewest
        stays = frequent[which]
        starts, which = starts[stays], (np.cumsum(frequent) - 1)[which[stays]]
        counts = counts[frequent]
        first: Ids = np.full(len(counts), len(ids), np.int32)
        np.minimum.at(first, which, starts)

        cohesion = np.ones(len(counts))
        for cut in range(1, size):
            by_chance = counts_at[cut - 1][first] / total * counts_at[size - cut - 1][first + cut]
            cohesion = np.minimum(cohesion, np.log(counts / by_chance) / np.log(total / counts))
        yield Ngrams(size, starts, which, first, counts, cohesion)

        counts_at.append(np.zeros(len(ids), np.int32))
        counts_at[-1][starts] = counts[which]
        grows = counts_at[-1][starts + 1] > 0
        starts = starts[grows]
        keys = which[grows].astype(np.int64) * len(stream.vocabulary) + ids[starts + size]
