"""The catalog's distinct products on sale, in the order of their sales."""

import numpy as np
from numpy.typing import NDArray

from recall.index.index import Index
from recall.shelves.restrictions import NEVER_SHELVED, Trait
from recall.shelves.variants import first_of_each

NEVER_RANKED = int(NEVER_SHELVED | Trait.REMEDY)  # a ranking of remedies would be a medical claim


def best_sellers(index: Index) -> NDArray[np.intp]:
    """Of a product's variants and duplicates, the best seller that may be ranked stands for all."""
    rows = np.argsort(-index.products["sales"].fill_null(-1).to_numpy(), kind="stable")
    rows = rows[index.on_sale[rows]]
    places = np.argsort(index.traits[rows] & NEVER_RANKED != 0, kind="stable")
    return rows[np.sort(places[first_of_each(index.variants[rows[places]])])]
