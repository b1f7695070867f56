"""A vector for any word, in NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from knowledge.vectors.word_vectors import Matrix, WordVectors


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
        rows, characters = self.words.rows, self.characters.rows
        for at, word in enumerate(words):
            if word in rows:
                vectors[at] = self.words.matrix[rows[word]]
            elif known := [characters[part] for part in word if part in characters]:
                vectors[at] = np.add.reduce(self.characters.matrix.take(known, axis=0)) / len(known)
        return vectors

    def save(self, folder: Path) -> None:
        self.words.save(folder / "words")
        self.characters.save(folder / "characters")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(WordVectors.load(folder / "words"), WordVectors.load(folder / "characters"))
