"""Finding where names occur in a text."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation


def name_finder(names: Iterable[str]) -> AhoCorasick:
    return AhoCorasick(names, store_patterns=False, implementation=Implementation.ContiguousNFA)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def find_all(finder: AhoCorasick | BytesAhoCorasick, text: Any) -> np.ndarray:
    """Return three rows: the number, the start and the end of each occurrence. They may overlap."""
    found = finder.find_matches_as_indexes(text, overlapping=True)
    return np.fromiter(chain.from_iterable(found), np.int64, 3 * len(found)).reshape(-1, 3).T.copy()


def occurrences(word: str, text: str, overlapping: bool = True) -> Iterator[tuple[int, int]]:
    """Yield each place of `word`. A pattern made of it would cost a compilation for every new word."""
    start, step = text.find(word), 1 if overlapping else len(word) or 1
    while start >= 0:
        yield start, start + len(word)
        start = text.find(word, start + step)
