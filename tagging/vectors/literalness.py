"""How literally a word is meant when someone types it: 手机壳 must be in the title, 通勤 seldom is."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.kinds import NEED_KINDS, THING_KINDS
from knowledge.linking.names import entity_keys
from knowledge.vectors.bags import WordLists, bags


def word_literalness(words: pa.Array, titles: WordLists, copies: WordLists, entities: pa.Table) -> np.ndarray:
    """Return 0 for a need and 1 for a thing; any other word leans toward titles or toward copy by its use."""
    in_titles, in_copies = ((bags(texts, words).sum(axis=0) + 1) / (len(texts) + 1) for texts in (titles, copies))
    literalness = (in_titles / (in_titles + in_copies)).astype(np.float32)
    literalness[pc.string_is_ascii(words).to_numpy(zero_copy_only=False)] = 1
    for kinds, value in ((NEED_KINDS, 0), (THING_KINDS, 1)):
        names = entity_keys(entities.filter(pc.is_in(entities["kind"], pa.array(kinds)))).flatten()
        literalness[pc.is_in(words, names).to_numpy(zero_copy_only=False)] = value
    return literalness
