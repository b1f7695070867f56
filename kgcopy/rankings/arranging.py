"""The rules that a list's products obey."""

from collections.abc import Sequence

import numpy as np

from kgcopy.rankings.request import LONGEST_LIST
from knowledge.products.reader import read_product
from recall.index.index import Index
from recall.search.ranking import Ranking
from recall.shelves.shelves import earlier_alike
from recall.shelves.variants import first_variants

MOST_OF_A_SELLER = 3  # places for one brand or shop, until no other has a product left


def arranged(index: Index, ranking: Ranking, sellers: np.ndarray) -> Ranking:
    """Return the best products in the order to show them: each once, and with no brand or shop swamping the rest.

    `sellers` has a row of codes for each way to tell one, with -1 for none. The last row has the last word.
    """
    order = _in_turns(np.argsort(-ranking.scores, kind="stable"), sellers)[:LONGEST_LIST]
    order = order[np.argsort(-ranking.scores[order], kind="stable")]
    titles = index.titles(ranking.rows[order])
    return ranking[_in_turns(order[first_variants(index.variants[ranking.rows[order]], titles)], sellers)]


def _in_turns(order: np.ndarray, sellers: np.ndarray) -> np.ndarray:
    for codes in sellers:
        order = order[np.argsort(earlier_alike(codes[order]) // MOST_OF_A_SELLER, kind="stable")]
    return order


def unstated(title: str, keywords: Sequence[str]) -> str | None:
    """Return a keyword that is no fact of this title: 防水 of 不防水, 真皮 of 真皮纹."""
    stated = {fact.value for fact in read_product(title).facts}
    return next((word for word in keywords if word not in stated), None)
