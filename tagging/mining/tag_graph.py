"""How alike tags are, by their vectors and by the title keywords behind them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from knowledge.vectors.word_vectors import Matrix

KEYWORD_WEIGHT = 0.3


def similarities(tags: pa.Table, matrix: Matrix, tag2tag: pa.Table) -> Matrix:
    """Return (tags, tags) cosines of the unit vectors in `matrix`, drawn toward 1 by shared keywords.

    A rare tag has few keywords, so sharing none says nothing against a pair.
    """
    cosines = matrix @ matrix.T
    tag2tag = tag2tag.filter(pc.is_in(tag2tag["tag"], tags["tag"].combine_chunks()))
    if not len(tag2tag):
        return cosines
    keywords = pc.unique(tag2tag["keyword"])
    rows, columns = pc.index_in(tag2tag["tag"], tags["tag"].combine_chunks()), pc.index_in(tag2tag["keyword"], keywords)
    weights = tag2tag["weight"].to_numpy().astype(np.float32)
    profiles = sparse.csr_array((weights, (rows.to_numpy(), columns.to_numpy())), (len(tags), len(keywords)))
    # Importing scikit-learn's `normalize` would add a second to every refresh.
    profiles = profiles / np.sqrt(profiles.power(2).sum(axis=1)).clip(1e-9)[:, None]
    return cosines + KEYWORD_WEIGHT * (1 - cosines) * (profiles @ profiles.T).toarray()
