"""Matching the letter of a query: BM25 over the characters and character pairs of words.

A pair spans two words only where one is a lone character, as the pieces of an unknown word are. So 约会 is not found
in 简约/会议.
"""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recall.arrays import load_arrays

SATURATION, LENGTH_EFFECT = 1.2, 0.4  # BM25's k1 and b
PAIR_WEIGHT = 0.5  # a pair repeats what its characters have said
USUAL_GRAMS = 50  # in a title
FIRST_HAN = 0x4E00

_PARTS = re.compile(r"[a-z]+|\d+|[^\W_]")


def gram_codes(word: str) -> set[int]:
    """Return a code for each part of a word (a character, or a run of letters or digits) and for each pair in it."""
    parts = _PARTS.findall(word)
    letters = "".join(parts)
    return set(map(_code, {*parts, *map(str.__add__, letters, letters[1:])}))


def joints(words: Sequence[str], left: np.ndarray, right: np.ndarray) -> tuple[NDArray[np.bool_], np.ndarray]:
    """For pairs of neighbours, given as places in `words`: which are joined by a character pair, and its code."""
    first, last, length = (
        np.array([(ord(word[0]), ord(word[-1]), len(word)) for word in words], np.uint32).reshape(-1, 3).T
    )
    is_joined = (np.minimum(last[left], first[right]) >= FIRST_HAN) & (np.minimum(length[left], length[right]) == 1)
    pairs, places = np.unique(
        last[left[is_joined]].astype(np.int64) << 21 | first[right[is_joined]], return_inverse=True
    )
    codes = [_code(chr(pair >> 21) + chr(pair % 2**21)) for pair in pairs.tolist()]
    return is_joined, np.array(codes, np.uint32)[places]


def _code(gram: str) -> int:
    return zlib.crc32(gram.encode())


def length_factors(gram_counts: np.ndarray) -> NDArray[np.float32]:
    relative = 1 - LENGTH_EFFECT + LENGTH_EFFECT * gram_counts / USUAL_GRAMS
    return ((1 + SATURATION) / (1 + SATURATION * relative)).astype(np.float32)


class Lexical:
    def __init__(self, folder: Path) -> None:
        self._codes, self._edges, self._rows, self._factors = load_arrays(
            folder, "gram_codes", "gram_edges", "gram_rows", "length_factors"
        )

    def weigh(self, words: Sequence[str]) -> dict[int, float]:
        """Return each of the query's grams with its share of the query's idf."""
        places = np.arange(len(words))
        codes = sorted(set(joints(words, places[:-1], places[1:])[1].tolist()).union(*map(gram_codes, words)))
        holders = np.array([len(self._holders(code)) for code in codes])
        idf = np.log1p((len(self._factors) - holders + 0.5) / (np.maximum(holders, 1) + 0.5))
        idf *= np.where(
            np.isin(codes, [_code(part) for word in words for part in _PARTS.findall(word)]), 1, PAIR_WEIGHT
        )
        return dict(zip(codes, (idf / idf.sum()).tolist(), strict=True))

    def scores(self, shares: dict[int, float]) -> NDArray[np.float32]:
        """Return a score for every product: about 1 where a title of the usual length has the whole query."""
        scores = np.zeros(len(self._factors), np.float32)
        for code, share in shares.items():
            scores[self._holders(code)] += share
        return scores * self._factors

    def _holders(self, code: int) -> NDArray[np.int32]:
        first, last = (np.searchsorted(self._codes, np.uint32(code), side) for side in ("left", "right"))
        return self._rows[self._edges[first] : self._edges[last]]
