"""Two logistic regressions on a conversation's n-grams: whether the set has its reply, and which reply that is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from kgcopy.replies.ngrams import Weighting, hashed, ngrams
from recall.index.arrays import load_arrays, save_arrays

Chats = Sequence[Sequence[str]]  # the lines of each, latest first
Floats = NDArray[np.float32]

DECAY = 0.85  # of a line's weight, with each later line
LAST_LINE = 0.8  # the weight of the last line's n-grams, which also count as features of their own
USUAL_LINE = 8  # characters; the n-grams of a longer line count for less
SHORT_CHAT = 2  # lines
SHORTENED = 0.4  # the weight of a chat's copy that lacks its earlier lines, as typed messages do
SMALL_LOG = 2_000  # exchanges; below this an n-gram seen once is worth learning
MOST_FEATURES = 30_000
FOLDS = 4
MISSED = 0.03  # of the chats that the set can answer; a bad suggestion costs an agent only a glance


@dataclass(frozen=True)
class Matcher:
    idf: Floats
    weights: Floats  # (features + 1, replies); the last row is the bias
    trigger: Floats  # (features + 1,)
    threshold: Floats  # (1,) the least chance at which the trigger fires, set by cross-validation

    @classmethod
    def fit(cls, chats: Chats, answers: csr_array) -> Self:
        counts = _counts(chats)
        shortened = _counts(lines[: 1 + row % SHORT_CHAT] for row, lines in enumerate(chats))
        weighting = Weighting.fit(vstack([counts, shortened]), 1 if len(chats) < SMALL_LOG else 4, MOST_FEATURES)
        whole, short = _features(counts, weighting.idf), _features(shortened, weighting.idf)
        is_covered = answers.sum(1) > 0
        trigger = _fit_trigger(whole, short, is_covered)
        return cls(weighting.idf, _fit_replies(whole, short, answers), trigger, _threshold(whole, short, is_covered))

    def save(self, folder: Path) -> None:
        save_arrays(folder, **vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*load_arrays(folder, *(field.name for field in fields(cls))))

    def predict(self, chats: Chats) -> tuple[Floats, Floats]:
        """Return the trigger's chance for each chat, and (chats, replies): each reply's chance if any is sent."""
        vectors = _features(_counts(chats), self.idf)
        return expit(_logits(vectors, self.trigger)), softmax(_logits(vectors, self.weights), axis=1)

    def familiarity(self, chats: Chats) -> Floats:
        """Return the share of each chat's n-grams that training saw."""
        counts = hashed(((gram, 1.0) for line in lines for gram in ngrams(line)) for lines in chats)
        return counts @ (self.idf > 0) / np.maximum(counts.sum(1), 1)


def _counts(chats: Iterable[Sequence[str]]) -> csr_array:
    def weighted(lines: Sequence[str]) -> dict[str, float]:
        grams: dict[str, float] = {}
        for age, line in reversed(list(enumerate(lines))):
            grams |= dict.fromkeys(ngrams(line), DECAY**age * min(USUAL_LINE / len(line), 1) ** 0.5)
        mark = "alone" if len(lines) <= SHORT_CHAT else "last"
        return grams | {f"{mark} {gram}": LAST_LINE for line in lines[:1] for gram in ngrams(line)}

    return hashed(weighted(lines).items() for lines in chats)


def _features(counts: csr_array, idf: Floats) -> csr_array:
    return Weighting(idf).vectors(counts)[:, np.flatnonzero(idf)]


def _logits(vectors: csr_array, weights: Floats) -> Floats:
    return vectors @ weights[:-1] + weights[-1]


def _regress(whole: csr_array, short: csr_array, labels: NDArray, shares: NDArray, slack: float) -> Floats:
    """Return (features + 1, labels in order). `slack` is the inverse of the penalty on the weights."""
    model = LogisticRegression(C=slack, solver="sag", tol=0.1, max_iter=200, random_state=0)
    model.fit(vstack([whole, short]), np.tile(labels, 2), np.append(shares, shares * SHORTENED))
    weights = np.vstack([model.coef_.T, model.intercept_]).astype(np.float32)
    return weights if weights.shape[1] > 1 else np.hstack([np.zeros_like(weights), weights])


def _fit_replies(whole: csr_array, short: csr_array, answers: csr_array) -> Floats:
    rows, replies = answers.nonzero()
    weights, sent = np.zeros((whole.shape[1] + 1, answers.shape[1]), np.float32), np.unique(replies)
    weights[-1] = -20  # a reply that only older chats have
    weights[-1, sent] = 0
    if len(sent) > 1:
        weights[:, sent] = _regress(whole[rows], short[rows], replies, 1 / answers.sum(1)[rows], 400 / len(rows) ** 0.5)
    return weights


def _fit_trigger(whole: csr_array, short: csr_array, is_covered: NDArray[np.bool_]) -> Floats:
    if is_covered.all() or not is_covered.any():
        odds = (is_covered.sum() + 1) / ((~is_covered).sum() + 1)
        return np.append(np.zeros(whole.shape[1]), np.log(odds)).astype(np.float32)
    return _regress(whole, short, is_covered, np.ones(len(is_covered)), 60 / len(is_covered) ** 0.5)[:, 1]


def _threshold(whole: csr_array, short: csr_array, is_covered: NDArray[np.bool_]) -> Floats:
    if min(is_covered.sum(), (~is_covered).sum()) < FOLDS:
        return np.zeros(1, np.float32)
    chances = []
    for known, held in KFold(FOLDS).split(is_covered):  # unshuffled, so that a conversation stays in one fold
        trigger, covered = _fit_trigger(whole[known], short[known], is_covered[known]), held[is_covered[held]]
        chances += [expit(_logits(vectors[covered], trigger)) for vectors in (whole, short)]
    # A reply that is likelier than not is always offered.
    return np.array([min(np.quantile(np.concatenate(chances), MISSED), 0.5)], np.float32)
