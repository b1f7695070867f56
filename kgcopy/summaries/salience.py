"""The chance that a summary has each word of its text: by rule of thumb, or as learned from summaries."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kgcopy.summaries.passages import Outline, openings, outline
from kgcopy.summaries.wording import pattern
from knowledge.text.segmenter import Segmenter

# The log-odds that each feature adds where nothing has been learned.
FEATURES = {
    "constant": -2.5,
    "log of its count": 0.8,
    "is in the title": 1.5,
    "has no Chinese": -1.0,
    "log of its first sentence, in prose": -1.2,
    "log of its first sentence's length, on a page": 0.3,
    "is in a clause that names a benefit, on a page": 0.7,
}
LEAST_TEXTS = 3  # that have a word, for it to get a weight of its own


@dataclass(frozen=True)
class Reading:
    outline: Outline
    passages: list[list[tuple[str, list[str]]]]  # each sentence's openings, with their words
    words: list[str]  # distinct
    features: NDArray[np.float64]  # (words, FEATURES)

    @classmethod
    def of(cls, text: str, title: str | None, segmenter: Segmenter) -> Self:
        found, in_title = outline(text, title or ""), set(segmenter.cut(title or ""))
        passages, counts, places = [], Counter[str](), dict[str, tuple[float, float]]()
        selling = set[str]()
        for number, pieces in enumerate(found.sentences, 1):
            place = (0, math.log(len(pieces[0]))) if found.is_page else (math.log(number), 0)
            passages.append(list[tuple[str, list[str]]]())
            so_far: list[str] = []
            for piece, opening in zip(pieces, openings(pieces), strict=False):
                words = [word for word in segmenter.cut(piece) if word[0].isalnum()]
                counts.update(words)
                selling.update(words if found.is_page and pattern("benefit").search(piece) else ())
                for word in words:
                    places.setdefault(word, place)
                passages[-1].append((opening, so_far := so_far + words))
        rows = [
            (1, math.log(count), word in in_title, word.isascii(), *places[word], word in selling)
            for word, count in counts.items()
        ]
        return cls(found, passages, list(counts), np.reshape(np.array(rows, float), (-1, len(FEATURES))))


@dataclass(frozen=True)
class Salience:
    """Logistic regression on the features and on the word itself."""

    weights: Sequence[float] = tuple(FEATURES.values())
    words: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def fit(cls, readings: Sequence[Reading], summaries: Iterable[Sequence[str]]) -> Self:
        from scipy import sparse
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.linear_model import LogisticRegression

        said = zip(readings, map(set, summaries), strict=True)
        is_said = [word in summary for reading, summary in said for word in reading.words]
        words = [word for reading in readings for word in reading.words]
        common = sorted(word for word, count in Counter(words).items() if count >= LEAST_TEXTS)
        if not common or len(set(is_said)) < 2:
            return cls()
        own = CountVectorizer(analyzer=lambda word: [word], vocabulary=common).transform(words)
        features = sparse.hstack([np.concatenate([reading.features for reading in readings]), own], "csr")
        model = LogisticRegression(fit_intercept=False, solver="liblinear", random_state=0).fit(features, is_said)
        weights = model.coef_[0].round(3).tolist()
        return cls(weights[: len(FEATURES)], dict(zip(common, weights[len(FEATURES) :], strict=True)))

    def chances(self, reading: Reading) -> dict[str, float]:
        odds = reading.features @ self.weights + [self.words.get(word, 0) for word in reading.words]
        return dict(zip(reading.words, (1 / (1 + np.exp(-odds))).tolist(), strict=True))

    def familiarity(self, reading: Reading) -> float:
        """Return the share of a text's longer words that training saw."""
        known = [word in self.words for word in reading.words if len(word) > 1]
        return sum(known) / max(len(known), 1)
