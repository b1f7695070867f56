"""A vector for any word, in NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from knowledge.vectors import Matrix, WordVectors


@dataclass(frozen=True)
class Encoder:
    """Tuned vectors. A vector's length says how much its word tells, so a text's vector is the plain sum."""

    words: WordVectors
    characters: WordVectors

    @property
    def width(self) -> int:
        return self.words.matrix.shape[1]

    def encode(self, words: Sequence[str]) -> Matrix:
        """Return a row for each word. An unknown word gets the mean of its known characters, or zeros."""
        vectors = np.zeros((len(words), self.width), np.float32)
        rows = np.array([self.words.rows.get(word, -1) for word in words], np.int64)
        vectors[rows >= 0] = self.words.matrix[rows[rows >= 0]]
        for unknown in np.flatnonzero(rows < 0).tolist():
            known = [self.characters.rows[part] for part in words[unknown] if part in self.characters.rows]
            if known:
                vectors[unknown] = self.characters.matrix[known].mean(axis=0)
        return vectors

    def save(self, folder: Path) -> None:
        self.words.save(folder / "words")
        self.characters.save(folder / "characters")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(WordVectors.load(folder / "words"), WordVectors.load(folder / "characters"))
