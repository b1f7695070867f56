"""Putting pinned products in their places on a shelf."""

from collections.abc import Callable, Mapping

import numpy as np

from recall.index.arrays import Rows
from recall.index.index import Index
from recall.search.ranking import Ranking, Scores
from recall.shelves.variants import first_variants


def place_pins(index: Index, score: Callable[[Rows], Scores], shelf: Ranking, pins: Mapping[int, int]) -> Ranking:
    """Insert each pinned row at its position, or last on a shorter shelf, in place of its variants.

    `pins` holds the oldest first. Of two with one position, the newer has it and the older follows.
    """
    if not pins:
        return shelf
    pinned = np.array(sorted(pins, key=pins.__getitem__, reverse=True)[::-1], np.int64)
    both = Ranking(pinned, score(pinned)).joined(shelf)
    is_first = first_variants(index.variants[both.rows], index.titles(both.rows))
    order = [at for at in np.flatnonzero(is_first).tolist() if at >= len(pinned)]
    place = -1
    for at, row in enumerate(pinned.tolist()):
        place = max(place + 1, pins[row] - 1)
        order.insert(place, at)
    return both[np.array(order)]
