"""Learning from the operator: a like or an unlike moves the products that resemble the one judged."""

from collections.abc import Sequence

import numpy as np

from knowledge.vectors.word_vectors import Matrix
from recall.search.features import Candidates
from recall.search.query import Example, Query
from recall.search.reranker import chance

TYPE_SHARE = 0.5  # of the likeness of two products; the rest is their titles'
UNLIKE_FROM = 0.25  # the likeness below which a judgement says nothing of a product
LIKE, UNLIKE = 8.0, 6.0  # what a judgement adds to the log-odds of a product's twin, or takes from them
EVEN_ODDS, SHARPNESS = 0.6, 10.0  # the cosine with examples at which a product is as likely to fit as not


def feedback(products: Candidates, query: Query) -> np.ndarray:
    """Return the change in each product's log-odds of fitting."""
    return LIKE * _likeness(products, query.liked) - UNLIKE * _likeness(products, query.unliked)


def resemblance(products: Candidates, examples: Matrix) -> np.ndarray:
    """Return the chance that each product belongs with some examples, given the direction of their sum."""
    return chance(SHARPNESS * ((products.titles @ examples).astype(float) - EVEN_ODDS))


def _likeness(products: Candidates, examples: Sequence[Example]) -> np.ndarray:
    """From 0 to 1, with the example that is most like each product."""
    if not examples:
        return np.zeros(len(products.rows))
    titles, types = (np.array(vectors) for vectors in zip(*examples, strict=True))
    cosines = (1 - TYPE_SHARE) * titles @ products.titles.T + TYPE_SHARE * types @ products.type_vectors.T
    return np.maximum(cosines.max(axis=0) - UNLIKE_FROM, 0) / (1 - UNLIKE_FROM)
