"""What the literal match counts: the characters of words, and pairs of them.

A pair spans two words only where one is a lone character, as the pieces of an unknown word are. So 约会 is not found
in 简约/会议. A gram is known by a hash, so shards share no vocabulary.
"""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

CODES = 2**24
PAIR_WEIGHT = 0.5  # a pair repeats what its characters have said
FIRST_HAN = 0x4E00

_PARTS = re.compile(r"[a-z]+|\d+|[^\W_]")


def gram_code(gram: str) -> int:
    return zlib.crc32(gram.encode()) % CODES


@lru_cache(200_000)
def word_grams(word: str) -> tuple[int, ...]:
    """Return a code for each part of a word (a character, or a run of letters or digits) and for each pair in it."""
    parts = _PARTS.findall(word)
    return tuple(sorted(set(map(gram_code, [*parts, *_pairs(parts)]))))


def query_grams(words: Sequence[str]) -> dict[int, float]:
    """Return the codes of a query's grams, with their weights."""
    parts, pairs = [], []
    for word in words:
        parts += (found := _PARTS.findall(word))
        pairs += _pairs(found)
    pairs += [a[-1] + b[0] for a, b in pairwise(words) if _are_joined(ord(a[-1]), len(a), ord(b[0]), len(b))]
    return dict.fromkeys(map(gram_code, pairs), PAIR_WEIGHT) | dict.fromkeys(map(gram_code, parts), 1.0)


def spanning_pairs(words: Sequence[str], left: np.ndarray, right: np.ndarray) -> tuple[NDArray[np.bool_], np.ndarray]:
    """For neighbouring words, given as places in `words`: which of them a pair spans, and its code."""
    first, last, length = (
        np.array([(ord(word[0]), ord(word[-1]), len(word)) for word in words], np.uint32).reshape(-1, 3).T
    )
    is_joined = _are_joined(last[left], length[left], first[right], length[right])
    pairs, places = np.unique(
        last[left[is_joined]].astype(np.int64) << 21 | first[right[is_joined]], return_inverse=True
    )
    codes = [gram_code(chr(pair >> 21) + chr(pair % 2**21)) for pair in pairs.tolist()]
    return is_joined, np.array(codes, np.int32)[places]


def _pairs(parts: list[str]) -> list[str]:
    letters = "".join(parts)
    return list(map(str.__add__, letters, letters[1:]))


def _are_joined(last: Any, left_length: Any, first: Any, right_length: Any) -> Any:
    """Takes numbers or arrays of them."""
    return (last >= FIRST_HAN) & (first >= FIRST_HAN) & ((left_length == 1) | (right_length == 1))
