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
TEXTS_KEPT = 20_000

Vector = NDArray[np.float32]
Rows = NDArray[np.intp]


class Preferences:
    def __init__(self, writer: Path) -> None:
        words = read_blueprint(writer)["vocabulary"]["words"]
        self._rows = dict(zip(words, range(len(words)), strict=True))
        with safe_open(writer / WRITER_FILE, "numpy") as file:
            self._vectors, self._projection, self._learned, self._bias, self._associate = map(file.get_tensor, WEIGHTS)
        self._writable = self._embed(np.arange(len(self._bias)))
        self._queries = np.zeros((len(words), len(self._associate)), np.float32)
        self._log_totals = np.full(len(words), np.nan, np.float32)  # of each keyword's softmax, once it has been met
        usual = np.arange(len(words))[USUAL_KEYWORDS if len(words) > 200 else ...]
        self._usual = self.call_up(usual, np.arange(len(self._bias)))
        self._words_of = lru_cache(TEXTS_KEPT)(lambda text: np.fromiter(self._writable_words(text), np.intp))

    def lift(self, keywords: Sequence[str], text: str) -> float:
        """Return how much likelier the keywords make the text's words than any title does, as a mean logarithm."""
        words, known = self._words_of(text), [self._rows[keyword] for keyword in keywords if keyword in self._rows]
        if not (len(words) and known):
            return 0.0
        return float(np.log(self.call_up(np.array(known), words) / self._usual[words] + 1e-6).sum()) / len(words)

    def call_up(self, keywords: Rows, words: Rows) -> Vector:
        """Return each word's mean chance over the keywords."""
        if len(new := keywords[np.isnan(self._log_totals[keywords])]):
            self._queries[new] = self._embed(new) @ self._associate.T * len(self._associate) ** -0.5
            logits = self._queries[new] @ self._writable.T + self._bias
            most = logits.max(1)
            self._log_totals[new] = most + np.log(np.exp(logits - most[:, None]).sum(1))
        logits = self._queries.take(keywords, 0) @ self._writable.take(words, 0).T + self._bias[words]
        return np.exp(logits - self._log_totals[keywords, None]).sum(0) / len(keywords)

    def _embed(self, rows: Rows) -> Vector:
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
