"""Ranking products for a query: FAISS and the literal match propose candidates, and each is scored in full."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recall.index.arrays import Mask, Rows
from recall.index.index import Index
from recall.search.literal import LiteralMatch
from recall.search.query import Query

Scores = NDArray[np.floating]

CUT_OFF = 0.53  # from this score up a product fits, whatever the query
ENOUGH_LETTER = 0.5  # of a search: a title with more of it gains, and one with less loses
LETTER_WEIGHT = (0.02, 3.0)  # beside the meaning, for a need and for a search
CANDIDATES = 4  # of each source, for each product that is asked for
LEAST_ASKED = 100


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
        self.index, self.query = index, query
        self.letter_weight = LETTER_WEIGHT[0] + query.literalness * (LETTER_WEIGHT[1] - LETTER_WEIGHT[0])

    @cached_property
    def literal(self) -> LiteralMatch:
        return LiteralMatch(self.index, self.query.words)

    def rank(self, count: int, allowed: Mask | None = None) -> Ranking:
        """Return up to `count` allowed products, best first. By default all that are on sale are allowed."""
        allowed, asked = self.index.on_sale if allowed is None else allowed, CANDIDATES * max(count, LEAST_ASKED)
        found = self.index.neighbours.search(self.query.vector[None], asked * bool(self.query.vector.any()), allowed)
        if self.query.literalness:
            found.append(self.literal.best(asked, allowed))
        rows = np.unique(np.concatenate(found))
        return Ranking(rows, self.score(rows)).best_first()[:count]

    def score(self, rows: Rows) -> Scores:
        meaning = self.index.neighbours.vectors(rows) @ self.query.vector
        letter = self.literal.score(rows) ** 2 - self.query.literalness * ENOUGH_LETTER**2
        return CUT_OFF + (meaning - CUT_OFF + self.letter_weight * letter) / (1 + self.letter_weight)
