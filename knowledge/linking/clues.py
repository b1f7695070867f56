"""Counting the clues that senses share with titles, in bulk and at little cost for a single title."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.mentions import Positions, Titles
from knowledge.ragged import ranges
from knowledge.text.finding import code_points, find_all, name_finder

TITLES_AT_ONCE = 64
CHARACTER_BITS = 21


class Clues:
    """The clues of some senses, numbered."""

    def __init__(self, of_sense: Sequence[frozenset[str]]) -> None:
        coded = [_coded(clues) for clues in of_sense]
        numbered = pc.dictionary_encode(np.concatenate([np.empty(0, np.int64), *(codes for codes, _ in coded)]))
        self._codes, self._numbers = numbered.dictionary, numbered.indices.to_numpy()
        self._counts = np.array([len(codes) for codes, _ in coded], np.int64)
        self._firsts = np.cumsum(self._counts) - self._counts
        self._latin = list({clue for _, latin in coded for clue in latin})

    def of_senses(self, row: Positions, sense: Positions) -> tuple[Positions, Positions]:
        """Return the clues of each sense, each with that sense's row."""
        counts = self._counts[sense]
        return np.repeat(row, counts), self._numbers[ranges(self._firsts[sense], counts)]

    def of_titles(self, titles: Titles) -> tuple[Positions, Positions]:
        """Return the rows and the clues that lie within a word of the titles, by row."""
        characters = code_points(titles.text).astype(np.int64)
        start = np.flatnonzero(titles.word_at[:-1] == titles.word_at[1:])
        codes = (characters[:-1] << CHARACTER_BITS | characters[1:])[start]
        if self._latin:
            places = np.flatnonzero(characters < 128)  # few, so only these are searched
            clue, first, end = find_all(
                name_finder(self._latin), characters[places].astype(np.uint8).tobytes().decode()
            )
            first, last, size = places[first], places[end - 1], end - first
            within = (last - first < size) & (titles.word_at[first] == titles.word_at[last])
            start = np.append(start, first[within])
            codes = np.append(codes, np.array(list(map(_code, self._latin)))[clue[within]])
        numbers = pc.index_in(pa.array(codes), self._codes).fill_null(-1).to_numpy()
        known = np.flatnonzero(numbers >= 0)
        known = known[np.argsort(start[known], kind="stable")]
        return titles.row_at(start[known]), numbers[known]

    def shared(self, held: tuple[Positions, Positions], row: Positions, sense: Positions) -> Positions:
        """Count how many of each sense's clues its row holds. Rows come in order, in `held` too."""
        holder, clue = held
        counts, width = np.zeros(len(row), np.int64), len(self._codes)
        rows = int(row[-1]) + 1 if len(row) else 0
        firsts = np.arange(0, rows + TITLES_AT_ONCE, TITLES_AT_ONCE)
        holds = np.zeros(min(rows, TITLES_AT_ONCE) * width, bool)  # small enough for the CPU's cache
        held_edges = holder.searchsorted(np.minimum(firsts, rows)).tolist()
        for marks, asked in zip(_slices(held_edges), _slices(np.searchsorted(row, firsts).tolist()), strict=True):
            cells = holder[marks] % TITLES_AT_ONCE * width + clue[marks]
            holds[cells] = True
            offsets, wanted = self.of_senses(row[asked] % TITLES_AT_ONCE * width, sense[asked])
            hits, ends = np.flatnonzero(holds[offsets + wanted]), self._counts[sense[asked]].cumsum()
            counts[asked] = hits.searchsorted(ends) - hits.searchsorted(ends - self._counts[sense[asked]])
            holds[cells] = False
        return counts


def _slices(edges: list[int]) -> Iterator[slice]:
    return map(slice, edges, edges[1:])


@lru_cache(100_000)
def _coded(clues: frozenset[str]) -> tuple[Positions, list[str]]:
    return np.array(list(map(_code, clues)), np.int64), list(filter(str.isascii, clues))


def _code(clue: str) -> int:
    """A clue is a Latin run or two Chinese characters."""
    return hash(clue) if clue.isascii() else ord(clue[0]) << CHARACTER_BITS | ord(clue[1])
