"""Cutting text into words."""

from collections.abc import Iterable

import pyarrow as pa
import rjieba

from knowledge.text import normalize

LONGEST_JOIN = 5


class Segmenter:
    """jieba's segmentation, repaired with words that its dictionary lacks."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = frozenset(map(normalize, words))

    def cut(self, text: str) -> list[str]:
        """Return the normalised words of `text`, with its punctuation and without its spaces."""
        pieces = rjieba.cut(normalize(text), False)
        words, start = [], 0
        while start < len(pieces):
            ends = range(min(start + LONGEST_JOIN, len(pieces)), start + 1, -1)
            end = next((end for end in ends if "".join(pieces[start:end]) in self.words), start + 1)
            words.append("".join(pieces[start:end]))
            start = end
        return [word for word in words if not word.isspace()]

    def cut_all(self, texts: Iterable[str]) -> pa.ListArray:
        """Return one list of words for each text."""
        return pa.array([self.cut(text) for text in texts], pa.list_(pa.string()))
