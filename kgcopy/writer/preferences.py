"""A writer's preferences among words, read from its weights with NumPy, so that composing copy needs no torch.

They are the copy head's associations: how likely each title word is to call up each word of a copy.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from kgcopy.writer.names import WRITER_FILE, read_blueprint

WEIGHTS = ("words.vectors", "words.projection", "words.learned", "words.bias", "head.associate.weight")
USUAL_KEYWORDS = slice(100, 2_000, 30)  # common words, whose mean stands for a title about nothing in particular
LONGEST_WORD = 4
KEYWORDS_KEPT = 1_000

Vector = NDArray[np.float32]


class Preferences:
    def __init__(self, writer: Path) -> None:
        words = read_blueprint(writer)["vocabulary"]["words"]
        self._rows = dict(zip(words, range(len(words)), strict=True))
        with safe_open(writer / WRITER_FILE, "numpy") as file:
            self._vectors, self._projection, self._learned, self._bias, self._associate = map(file.get_tensor, WEIGHTS)
        self._writable = self._embed(np.arange(len(self._bias)))
        self._usual = self._call_up(np.arange(len(words))[USUAL_KEYWORDS if len(words) > 200 else ...]).mean(0)
        self.called_up = lru_cache(KEYWORDS_KEPT)(self._called_up)
        self._words_of = lru_cache(20 * KEYWORDS_KEPT)(lambda text: list(self._writable_words(text)))

    def lift(self, keywords: Sequence[str], text: str) -> float:
        """Return how much likelier the keywords make the text's words than any title does, as a mean logarithm."""
        rows = self._words_of(text)
        called = [self.called_up(keyword)[rows] for keyword in keywords if keyword in self._rows]
        return float(np.log(np.mean(called, 0) / self._usual[rows] + 1e-6).mean()) if rows and called else 0.0

    def _called_up(self, keyword: str) -> Vector:
        return self._call_up(np.array([self._rows[keyword]]))[0]

    def _call_up(self, rows: NDArray[np.int_]) -> Vector:
        queries = self._embed(rows) @ self._associate.T * len(self._associate) ** -0.5
        logits = queries @ self._writable.T + self._bias
        chances = np.exp(logits - logits.max(1, keepdims=True))
        return chances / chances.sum(1, keepdims=True)

    def _embed(self, rows: NDArray[np.int_]) -> Vector:
        return self._vectors[rows] @ self._projection.T + self._learned[np.where(rows < len(self._learned), rows, 0)]

    def _writable_words(self, text: str) -> Iterator[int]:
        """Take the longest word at each place, which spares loading the writer's segmenter."""
        start = 0
        while start < len(text):
            sizes = range(min(LONGEST_WORD, len(text) - start), 1, -1)
            known = ((size, self._rows.get(text[start : start + size], len(self._bias))) for size in sizes)
            size, row = next(((size, row) for size, row in known if row < len(self._bias)), (1, None))
            if row is not None:
                yield row
            start += size
