"""Reading a typed phrase: its vector, and how literally it is meant."""

from dataclasses import dataclass

import numpy as np

from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, WordVectors, unit
from warehouse.errors import InputError

LONGEST_TAG = 200  # characters
DOUBT = (-0.9, -0.4)  # evidence below which a phrase is a need, and above which it is a search
KINSHIP_WEIGHT = 4  # of the similarity to the nearest known tag, in that evidence


@dataclass(frozen=True)
class Query:
    words: list[str]
    vector: Matrix  # of length 1, or all zeros if no word is known
    literalness: float  # 0 for a need (通勤), 1 for a search for a thing (华为p30手机壳)
    is_mined: bool = False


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
            return Query(words, self.tags.matrix[row], 0.0, is_mined=True)
        vector = unit(self.encoder.encode(list(dict.fromkeys(words))).sum(axis=0))
        return Query(words, vector, self._literalness(words, vector) if words else 0.0)

    def _literalness(self, words: list[str], vector: Matrix) -> float:
        """A phrase is a search if it names a thing, or is long, has words from titles and is like no known tag."""
        of_words = [self._word_literalness(word) for word in words]
        if of_words == [1] or not np.count_nonzero(vector):
            return 1.0
        evidence = max(of_words) + 0.4 * min(sum(map(len, words)), 8)
        if evidence - KINSHIP_WEIGHT < DOUBT[1]:  # else no tag could be like it enough
            evidence -= KINSHIP_WEIGHT * float((self.tags.matrix @ vector).max(initial=0))
        return min(max((evidence - DOUBT[0]) / (DOUBT[1] - DOUBT[0]), 0.0), 1.0)

    def _word_literalness(self, word: str) -> float:
        row = self.encoder.words.rows.get(word)
        if row is None:
            return 1.0 if word.isascii() else 0.5
        return float(self.literalness[row])
