"""A title word's type is the kind of the entity that it links to."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.entity import SHOPPING_KINDS
from knowledge.ragged import ranges

_IDS = {kind: number for number, kind in enumerate(SHOPPING_KINDS, 1)}
TYPE_COUNT = len(_IDS) + 1


def word_types(words: pa.ListArray, links: pa.Table) -> pa.ListArray:
    """Return a type, or null, for each word. Of two links within one word the later wins, as the compound's head."""
    edges = np.append(0, np.cumsum(pc.list_value_length(words).to_numpy()))
    row, start, end = (links[name].to_numpy().astype(np.int64) for name in ("row", "start", "end"))
    counts = end - start
    places = ranges(edges[row] + start, counts)
    link_of_word = np.full(edges[-1], -1)
    np.maximum.at(link_of_word, places, np.repeat(np.arange(len(links)), counts))
    kinds = links["kind"].combine_chunks().take(pa.array(link_of_word, mask=link_of_word < 0))
    return pa.ListArray.from_arrays(pa.array(edges, pa.int32()), kinds)


def encode_types(types: Sequence[str | None], count: int) -> list[int]:
    """Return the ids of the first `count` words' types, with 0 where there is none."""
    return [_IDS.get(kind or "", 0) for kind in types[:count]] + [0] * (count - len(types))
