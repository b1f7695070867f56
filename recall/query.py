"""Reading a typed phrase: its vector, and how literally it is meant."""

from dataclasses import dataclass

import numpy as np

from knowledge.encoder import Encoder
from knowledge.segmenter import Segmenter
from knowledge.vectors import Matrix, WordVectors, unit
from warehouse.errors import InputError

LONGEST_TAG = 200  # characters
KINDRED_SHARE = 0.4  # of the known tags that resemble a phrase, beside the phrase itself
KINDRED_FOCUS = 20


@dataclass(frozen=True)
class Query:
    words: list[str]
    vector: Matrix  # of length 1, or all zeros if no word is known
    literalness: float  # 0 for a need (通勤), 1 for a search for a thing (华为p30手机壳)


@dataclass(frozen=True)
class QueryReader:
    segmenter: Segmenter
    encoder: Encoder
    tags: WordVectors
    literalness: np.ndarray  # for each of the encoder's words

    def read(self, phrase: str) -> Query:
        if not phrase.strip() or len(phrase) > LONGEST_TAG:
            raise InputError(f"A tag has 1 to {LONGEST_TAG} characters, and {phrase[:20]!r} has {len(phrase.strip())}.")
        words = [word for word in self.segmenter.cut(phrase) if any(map(str.isalnum, word))]
        row = self.tags.rows.get("".join(words).replace(" ", ""))
        if row is not None:
            return Query(words, self.widen(self.tags.matrix[row]), 0.0)
        literalness = self._literalness(words)
        vector = unit(self.encoder.encode(list(dict.fromkeys(words))).sum(axis=0))
        return Query(words, unit(literalness * vector + (1 - literalness) * self.widen(vector)), literalness)

    def widen(self, vector: Matrix) -> Matrix:
        """Draw a vector toward the known tags nearest to it, which steadies a rare wording."""
        if not vector.any() or not self.tags.words:
            return vector
        kinship = np.exp(KINDRED_FOCUS * (self.tags.matrix @ vector - 1))
        return unit(vector + KINDRED_SHARE * unit((kinship / kinship.sum()) @ self.tags.matrix))

    def _literalness(self, words: list[str]) -> float:
        rows = [self.encoder.words.rows.get(word) for word in words]
        of_words = [
            self.literalness[row] if row is not None else 1 if word.isascii() else 0.5
            for word, row in zip(words, rows, strict=True)
        ]
        return float(np.mean(of_words)) if words else 0.0
