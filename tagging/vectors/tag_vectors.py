"""A tag's vector: its own words, what the knowledge base says of it, and its keywords from tag2tag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.kinds import NEED_KINDS
from knowledge.linking.names import entity_keys, name_key
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.bags import encode_bags
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.terms import description_words
from knowledge.vectors.word_vectors import WordVectors, unit


@dataclass(frozen=True)
class Blend:
    """Shares beside the tag's own words, which count 1."""

    description: float = 0.4
    keywords: float = 0.3
    copies_to_trust: float = 10  # keywords drawn from this many copies get half of their share


def tag_vectors(
    tags: Sequence[str], tag2tag: pa.Table, entities: pa.Table, encoder: Encoder, segmenter: Segmenter, blend: Blend
) -> WordVectors:
    """Return unit vectors for the `tags`, then for the other needs that the knowledge base names, by `name_key`."""
    needs = entities.filter(pc.is_in(entities["kind"], pa.array(NEED_KINDS))).sort_by("builtin").combine_chunks()
    keys = entity_keys(needs)
    phrases = list(dict.fromkeys([*map(name_key, tags), *sorted(keys.flatten().to_pylist())]))

    own = encode_bags(segmenter.cut_all(phrases), encoder)
    # The first entity to bear a name describes it, and users' entities come first.
    bearer = pc.list_parent_indices(keys).take(pc.index_in(pa.array(phrases, pa.string()), keys.flatten()))
    described = encode_bags(description_words(needs, segmenter).take(bearer), encoder)

    rows = {phrase: row for row, phrase in enumerate(phrases)}
    tag = np.array([rows[name_key(name)] for name in tag2tag["tag"].to_pylist()], np.int64)
    keywords = np.zeros_like(own)
    np.add.at(
        keywords, tag, tag2tag["weight"].to_numpy()[:, None] * unit(encoder.encode(tag2tag["keyword"].to_pylist()))
    )
    copies = np.bincount(tag, tag2tag["copies"].to_numpy(), len(phrases))
    trust = copies / (copies + blend.copies_to_trust)
    return WordVectors(
        phrases, unit(own + blend.description * described + blend.keywords * trust[:, None] * unit(keywords))
    )
