"""A vocabulary and its vectors, in NumPy alone."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def unit(vectors: NDArray[np.floating]) -> Matrix:
    """Scale each vector to length 1. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32, copy=False)


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    matrix: Matrix  # (words, width)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def save(self, stem: Path) -> None:
        stem.with_suffix(".json").write_text(json.dumps(self.words, ensure_ascii=False), encoding="utf-8")
        np.save(stem.with_suffix(".npy"), self.matrix)

    @classmethod
    def load(cls, stem: Path) -> Self:
        words = json.loads(stem.with_suffix(".json").read_text(encoding="utf-8"))
        return cls(words, np.asarray(np.load(stem.with_suffix(".npy"), mmap_mode="r")))
