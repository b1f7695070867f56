"""Which ads may be compared with each other, and how often a score orders them as their clicks did."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import hstack
from scipy.sparse.csgraph import connected_components

from knowledge.vectors.bags import incidence

MOST_RIVALS = 20  # on each side of an ad, so that the pairs of a large group stay few


class Contests(NamedTuple):
    """Pairs of rows from one group. The winner had the higher click rate."""

    winners: np.ndarray
    losers: np.ndarray

    def won(self, scores: np.ndarray) -> np.ndarray:
        """Return 1 for each pair that `scores` put in the right order, 0 for the wrong one and a half for a tie."""
        return (1 + np.sign(scores[self.winners] - scores[self.losers])) / 2


def codes(*columns: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Number the distinct combinations of text columns, in the order in which they first occur."""
    keys = pc.binary_join_element_wise(*columns, "\x1f")
    return pc.index_in(keys, pc.unique(keys)).to_numpy()


def wordings(ads: pa.Table) -> np.ndarray:
    """Number the ads so that those which differ only in case and punctuation are one."""
    return codes(
        *(pc.replace_substring_regex(pc.utf8_lower(ads[part]), r"[^\pL\pN]", "") for part in ("headline", "body"))
    )


def families(tests: np.ndarray, *shared: np.ndarray) -> np.ndarray:
    """Number the rows so that tests which have a value of any `shared` column in common stay together."""
    links = hstack([incidence(tests, column, (tests.max() + 1, column.max() + 1)) for column in shared]).tocoo()
    size = sum(links.shape)
    return connected_components(incidence(links.row, links.shape[0] + links.col, (size, size)))[1][tests]


def contests(ads: pa.Table, groups: np.ndarray) -> Contests:
    rates = ads["clicks"].to_numpy() / ads["impressions"].to_numpy()
    order = np.lexsort([np.random.default_rng(0).random(len(groups)), groups])
    one, other = np.concatenate([[order[:-gap], order[gap:]] for gap in range(1, MOST_RIVALS + 1)], axis=1)
    decided = (groups[one] == groups[other]) & (rates[one] != rates[other])
    one, other = one[decided], other[decided]
    return Contests(*np.where(rates[one] > rates[other], [one, other], [other, one]))
