"""Learning from the operator: a like or an unlike moves the products that resemble the one judged.

It is Gaussian process regression on the log-odds. So a judgement that the ranking expected moves little, and a like
beside an unlike draws the line between the two.
"""

import numpy as np

from knowledge.vectors.word_vectors import Matrix
from recall.search.features import Candidates
from recall.search.query import Query
from recall.search.reranker import chance, logit

TYPE_SHARE = 0.3  # of the likeness of two products; the rest is their titles'
SHARED, NOISE = 0.02, 0.1  # the covariance of any two products, and what a judgement has of its own
LIKED, UNLIKED, LEAST_MOVE = 2.5, -1.0, 0.3  # the log-odds that a judged product is moved to, and at least how far
SUREST = 7.0  # log-odds; the ranking is never too sure to be corrected
EVEN_ODDS, SHARPNESS = 0.6, 10.0  # the cosine with examples at which a product is as likely to fit as not


class Feedback:
    def __init__(self, query: Query, chances: np.ndarray) -> None:
        """`chances` are those that the liked and then the unliked products had before."""
        examples, likes = [*query.liked, *query.unliked], len(query.liked)
        self._titles = np.array([example.vector for example in examples])
        self._types = np.array([example.type_vector for example in examples])
        odds = logit(chances).clip(-SUREST, SUREST)
        moves = np.append(np.maximum(LIKED - odds[:likes], LEAST_MOVE), np.minimum(UNLIKED - odds[likes:], -LEAST_MOVE))
        covariance = self._covariance(self._titles, self._types) + NOISE * np.eye(len(examples))
        self._weights = np.linalg.solve(covariance, moves)

    def applied(self, chances: np.ndarray, products: Candidates) -> np.ndarray:
        covariance = self._covariance(products.titles, products.type_vectors[products.type_of])
        return chance(logit(chances).clip(-SUREST, None) + self._weights @ covariance)

    def _covariance(self, titles: Matrix, types: Matrix) -> np.ndarray:
        likeness = (1 - TYPE_SHARE) * self._titles @ titles.T + TYPE_SHARE * self._types @ types.T
        return np.maximum(likeness, 0) ** 2 + SHARED


def resemblance(products: Candidates, examples: Matrix) -> np.ndarray:
    """Return the chance that each product belongs with some examples, given the direction of their sum."""
    return chance(SHARPNESS * ((products.titles @ examples).astype(float) - EVEN_ODDS))
