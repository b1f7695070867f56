"""Short texts laid end to end, with their words and the names in them, so that a batch is read in one pass."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knowledge.entity import Entity
from knowledge.products.names import Names
from knowledge.ragged import without_overlaps
from knowledge.text.finding import code_points, find_all

BASE = 0x9E3779B97F4A7C15  # odd, so that it has an inverse modulo 2**64


class Passage(NamedTuple):
    """One field of one record."""

    field: str
    text: str  # normalised
    mentions: Sequence[tuple[int, int, Sequence[Entity]]]  # start, end and senses
    is_edge: bytes  # whether a word starts at each character, or the text ends


class Passages:
    """Positions count the characters of `text`, in which each normalised passage ends its own line."""

    def __init__(self, texts: Sequence[str], names: Names) -> None:
        self._names = names
        self.texts, self.text = texts, "\n".join([*texts, ""])
        self.codes = code_points(self.text)
        sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
        self.firsts = np.append(0, np.cumsum(sizes))
        self.row_at = np.repeat(np.arange(len(texts)), sizes)
        self.is_han = (self.codes >= 0x4E00) & (self.codes <= 0x9FFF)
        self.is_latin = (self.codes >= ord("a")) & (self.codes <= ord("z"))
        self.is_digit = (self.codes >= ord("0")) & (self.codes <= ord("9"))
        self.is_break = ~(self.is_han | self.is_latin | self.is_digit)

        lengths = np.fromiter(names.segmenter.word_lengths(self.text), np.int64)
        self.word_edges = np.append(0, np.cumsum(lengths))
        self.word_at = np.repeat(np.arange(len(lengths)), lengths)
        self.is_edge = np.zeros(len(self.codes) + 1, bool)
        self.is_edge[self.word_edges] = True

        name, start, end = find_all(names.finder, self.text)
        cuts_a_run = (self.is_latin[start] & self.is_latin[start - 1]) | (self.is_latin[end - 1] & self.is_latin[end])
        cuts_a_run |= self.is_digit[start] & self.is_digit[start - 1]
        self.name, self.start, self.end = name[~cuts_a_run], start[~cuts_a_run], end[~cuts_a_run]

    def __len__(self) -> int:
        return len(self.texts)

    def split(self, field: str) -> Iterator[Passage]:
        start, end = self.start[self.mentions], self.end[self.mentions]
        offset = self.firsts[self.row_at[start]]
        senses = map(self._names.sense_lists.__getitem__, self.name[self.mentions].tolist())
        mentions = list(zip((start - offset).tolist(), (end - offset).tolist(), senses, strict=True))
        firsts, edges = self.firsts.tolist(), np.searchsorted(start, self.firsts).tolist()
        is_edge = self.is_edge.tobytes()
        for row, text in enumerate(self.texts):
            yield Passage(field, text, mentions[edges[row] : edges[row + 1]], is_edge[firsts[row] : firsts[row + 1]])

    def is_among(self, characters: str) -> np.ndarray:
        return np.logical_or.reduce([self.codes == ord(character) for character in characters])

    def run_ends(self, positions: np.ndarray) -> np.ndarray:
        """Return where the run of Chinese characters from each position ends."""
        stops = np.flatnonzero(~self.is_han)
        return stops[np.searchsorted(stops, positions)]

    def hashes(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Return a 32-bit hash of each span's text."""
        sums, inverses = self._hash_sums
        return ((sums[end] - sums[start]) * inverses[start] * np.uint64(BASE) >> np.uint64(32)).astype(np.uint32)

    @cached_property
    def mentions(self) -> np.ndarray:
        """The places in `name`, `start` and `end` of the longest names that respect the words, from left to right.

        苹果 is mentioned in the word 苹果手机, but not in 苹果绿, nor 约会 in 简约/会议.
        """
        first, last = self.word_at[self.start], self.word_at[self.end - 1]
        before, after = self.start - self.word_edges[first], self.word_edges[last + 1] - self.end
        size = self.end - self.start
        is_half = (first == last) & (size == 2) & ((before == 0) | (after == 0)) & (before + after >= 2)
        fits = (before + after == 0) | is_half | ((size > 2) & ((first == last) | (before == 0)))
        kept = np.flatnonzero(fits & ~self._names.is_phrase[self.name])
        return kept[without_overlaps(self.start[kept], self.end[kept], np.lexsort((self.start[kept], -size[kept])))]

    @cached_property
    def _hash_sums(self) -> tuple[np.ndarray, np.ndarray]:
        bases = np.array([[BASE], [pow(BASE, -1, 2**64)]], np.uint64)
        powers, inverses = np.cumprod(bases.repeat(len(self.codes), axis=1), axis=1)
        return np.append(np.uint64(0), np.cumsum(self.codes * powers)), inverses
