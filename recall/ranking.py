"""Ranking products for a query: FAISS and BM25 propose candidates, and a light reranker scores them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from knowledge.ragged import places
from knowledge.text import spelling
from recall.index import Index
from recall.lexical import gram_codes
from recall.neighbours import Rows
from recall.query import Query

Scores = NDArray[np.float32]

CUT_OFF = 0.53  # from this score up a product fits, whatever the query
BEST_TERM_SHARE = 0.3  # a long title dilutes its one telling word, so that word also counts alone
LETTER_WEIGHTS = (0.02, 3.0)  # beside the meaning: for a need, and for a search
ENOUGH_LETTER = 0.5  # of a search: a title with more of it gains, and one with less loses
REASONS = 3
WEAKEST_REASON = 0.35  # against the strongest


@dataclass(frozen=True)
class Ranking:
    rows: Rows
    scores: Scores

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: slice | np.ndarray) -> Self:
        return type(self)(self.rows[chosen], self.scores[chosen])

    def best_first(self) -> Self:
        return self[np.argsort(-self.scores, kind="stable")]


class Ranker:
    """One query against one index."""

    def __init__(self, index: Index, query: Query) -> None:
        self._index, self._query = index, query
        self._shares = index.lexical.weigh(query.words)
        self._letter = index.lexical.scores(self._shares)
        self._letter_weight = float(np.interp(query.literalness, (0, 1), LETTER_WEIGHTS))

    def rank(self, count: int, allowed: NDArray[np.bool_] | None = None) -> Ranking:
        """Return the `count` nearest products and the best literal matches, best first."""
        literal = np.flatnonzero(self._letter > 0.3 * self._letter.max(initial=0))
        literal = literal if allowed is None else literal[allowed[literal]]
        if len(literal) > count:
            literal = literal[np.argpartition(-self._letter[literal], count)[:count]]
        vector = self._query.vector
        near = self._index.neighbours.search(vector, count, allowed) if vector.any() else literal
        rows = np.union1d(near, literal)
        return Ranking(rows, self.score(rows)).best_first()

    def score(self, rows: Rows) -> Scores:
        whole = np.einsum("ij,j->i", self._index.neighbours.vectors(rows), self._query.vector)
        matches = self._index.match_terms(rows, self._query.vector)
        best_term = whole.copy()
        np.maximum.at(best_term, matches.title[matches.is_linked], matches.similarity[matches.is_linked])
        meaning = (1 - BEST_TERM_SHARE) * whole + BEST_TERM_SHARE * best_term
        letter = self._letter[rows] ** 2 - self._query.literalness * ENOUGH_LETTER**2
        return CUT_OFF + (meaning - CUT_OFF + self._letter_weight * letter) / (1 + self._letter_weight)

    def because(self, rows: Rows, titles: list[str]) -> list[list[str]]:
        """Return the words of each title that gave the most of its score, as the title spells them."""
        matches = self._index.match_terms(rows, self._query.vector)
        words = self._index.term_words.take(matches.term).to_pylist()
        typed = set("".join(self._query.words))
        echoes = (word for word in set(words) if not typed.isdisjoint(word))
        literal = {word: sum(self._shares.get(code, 0) for code in gram_codes(word)) for word in echoes}
        whole = np.einsum("ij,j->i", self._index.neighbours.vectors(rows), self._query.vector)
        pulls = np.maximum(matches.pull, 0)
        parts = pulls * (np.abs(whole) / np.maximum(np.bincount(matches.title, pulls, len(rows)), 1e-9))[matches.title]
        parts += (
            self._letter_weight * self._letter[rows][matches.title] * np.array([literal.get(word, 0) for word in words])
        )

        reasons: list[dict[str, float]] = [{} for _ in titles]
        order = np.lexsort((-parts, matches.title))
        for cell in order[places(matches.title) <= REASONS].tolist():
            found = reasons[matches.title[cell]]
            if len(found) < REASONS and parts[cell] > WEAKEST_REASON * max(found.values(), default=0):
                found.setdefault(words[cell], parts[cell])
        return [[spelling(word, title) for word in found] for found, title in zip(reasons, titles, strict=True)]
