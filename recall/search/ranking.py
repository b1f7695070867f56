"""Ranking products for a query: the nearest, holders of the nearest terms and literal matches are each scored."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recall.index.index import Index
from recall.index.neighbours import Rows
from recall.search.lexical import query_grams
from recall.search.primitives import EVERY, Ints, Mask, to_fixed
from recall.search.query import Query
from recall.search.search import Probe

Scores = NDArray[np.floating]

# Each pair holds the value for a need and for a search.
LETTER_WEIGHT = (0.02, 3.0)  # beside the meaning
NEAR, HELD, LITERAL = (3, 4), (2, 0.5), (0, 7)  # candidates of each kind, for each product that is asked for
LEAST_ASKED = 100
LEAST_NEAR_FILTERED = 1000  # the products of one category can be too alike for their short codes to tell apart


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
        self.probe = Probe(
            to_fixed(query.vector),
            *query_grams(query.words),
            query.literalness,
            _between(LETTER_WEIGHT, query.literalness),
        )
        self.nearest: Ints | None = None  # the first rows by similarity, where a batch has found them

    def rank(self, count: int, allowed: Mask = EVERY) -> Ranking:
        """Return up to `count` allowed products, best first."""
        index, asked = self.index, max(count, LEAST_ASKED)
        leaning = math.sqrt(self.query.literalness)  # the letter soon outweighs the meaning
        near, held, literal = np.empty(0, np.int32), 0, int(asked * _between(LITERAL, leaning))
        if np.count_nonzero(self.probe.vector):
            near, held = self._near(int(asked * _between(NEAR, leaning)), allowed), int(asked * _between(HELD, leaning))
        return Ranking(*index.engine.rank(index.entries, self.probe, near, held, literal, count, allowed))

    def score(self, rows: Rows) -> Scores:
        return self.index.engine.score(self.index.entries, self.probe, rows.astype(np.int32))

    def _near(self, count: int, allowed: Mask) -> Ints:
        if len(allowed):
            count = max(count, LEAST_NEAR_FILTERED)
        if self.nearest is not None:
            rows = self.nearest[allowed[self.nearest]] if len(allowed) else self.nearest
            if len(rows) >= count:
                return rows[:count]
        return self.index.neighbours.search(self.index.engine, self.probe.vector, count, allowed)


def _between(ends: tuple[float, float], share: float) -> float:
    return ends[0] + share * (ends[1] - ends[0])
