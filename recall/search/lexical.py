"""Matching the letter of a query: BM25 over the characters and character pairs of words.

A pair spans two words only where one is a lone character, as the pieces of an unknown word are. So 约会 is not found
in 简约/会议.
"""

import re
import zlib
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recall.search.primitives import Ints, Postings
from recall.search.search import USUAL_FACTOR

SATURATION, LENGTH_EFFECT = 1.2, 0.4  # BM25's k1 and b
PAIR_WEIGHT = 0.5  # a pair repeats what its characters have said
USUAL_GRAMS = 50  # in a title
FIRST_HAN = 0x4E00

_PARTS = re.compile(r"[a-z]+|\d+|[^\W_]")


def gram_codes(word: str) -> set[int]:
    """Return a code for each part of a word (a character, or a run of letters or digits) and for each pair in it."""
    parts = _PARTS.findall(word)
    return set(map(_code, {*parts, *_pairs(parts)}))


def query_grams(words: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    """Return the codes of a query's grams, and their weights."""
    parts, pairs = [], []
    for word in words:
        parts += (found := _PARTS.findall(word))
        pairs += _pairs(found)
    pairs += [a[-1] + b[0] for a, b in pairwise(words) if _are_joined(ord(a[-1]), len(a), ord(b[0]), len(b))]
    weights = dict.fromkeys(map(_code, pairs), PAIR_WEIGHT) | dict.fromkeys(map(_code, parts), 1.0)
    return np.array(list(weights), np.uint32), np.array(list(weights.values()))


def joints(words: Sequence[str], left: np.ndarray, right: np.ndarray) -> tuple[NDArray[np.bool_], np.ndarray]:
    """For pairs of neighbours, given as places in `words`: which are joined by a character pair, and its code."""
    first, last, length = (
        np.array([(ord(word[0]), ord(word[-1]), len(word)) for word in words], np.uint32).reshape(-1, 3).T
    )
    is_joined = _are_joined(last[left], length[left], first[right], length[right])
    pairs, places = np.unique(
        last[left[is_joined]].astype(np.int64) << 21 | first[right[is_joined]], return_inverse=True
    )
    codes = [_code(chr(pair >> 21) + chr(pair % 2**21)) for pair in pairs.tolist()]
    return is_joined, np.array(codes, np.uint32)[places]


def length_factors(gram_counts: np.ndarray) -> NDArray[np.uint8]:
    relative = 1 - LENGTH_EFFECT + LENGTH_EFFECT * gram_counts / USUAL_GRAMS
    return np.rint(USUAL_FACTOR * (1 + SATURATION) / (1 + SATURATION * relative)).clip(1, 255).astype(np.uint8)


def holders(postings: Postings, gram: str) -> Ints:
    first, last = (np.searchsorted(postings.codes, np.uint32(_code(gram)), side) for side in ("left", "right"))
    return postings.rows[postings.edges[first] : postings.edges[last]]


def _pairs(parts: list[str]) -> list[str]:
    letters = "".join(parts)
    return list(map(str.__add__, letters, letters[1:]))


def _are_joined(last: Any, left_length: Any, first: Any, right_length: Any) -> Any:
    """Takes numbers or arrays of them."""
    return (last >= FIRST_HAN) & (first >= FIRST_HAN) & ((left_length == 1) | (right_length == 1))


def _code(gram: str) -> int:
    return zlib.crc32(gram.encode())
