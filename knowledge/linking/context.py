"""The knowledge that the writer reads beside a title."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.products.reader import glossary_reader
from knowledge.ragged import ranges
from knowledge.text.segmenter import Segmenter

WORDS_PER_TITLE = 60
WORDS_PER_ENTITY = 20  # so that one encyclopedia article cannot crowd out the rest
MOST_TELLING_FIRST = ("brand", None, "material", "function", "benefit", "style", "part", "scene", "audience", "product")


def knowledge_words(
    words: pa.ListArray,
    links: pa.Table,
    entities: pa.Table,
    segmenter: Segmenter,
) -> pa.ListArray:
    """Return for each title the words of its linked descriptions, without punctuation.

    The product type's comes first, then those of the user's own entities, then the glossary's by kind. The type
    is read from the words alone, so that a logged title is enough to tell whether its knowledge has changed.
    """
    types = pa.array(glossary_reader().types(pc.binary_join(words, "").to_pylist()), pa.string())
    linked = entities.select(["id", "builtin", "description"])
    if len(linked) > len(links):
        linked = linked.take(np.flatnonzero(pc.is_in(linked["id"], pc.unique(links["entity_id"])).to_numpy()))
    descriptions = _description_words(linked, segmenter)
    row = links["row"].to_numpy()
    entity = pc.index_in(links["entity_id"], linked["id"].combine_chunks()).to_numpy()

    is_type = pc.equal(links["mention"], types.take(row)).fill_null(False).to_numpy()
    kind = pc.index_in(links["kind"], pa.array(MOST_TELLING_FIRST)).fill_null(len(MOST_TELLING_FIRST)).to_numpy()
    order = np.lexsort((kind, linked["builtin"].to_numpy()[entity], ~is_type, row))
    _, first_mentions = np.unique((row * len(linked) + entity)[order], return_index=True)
    order = order[np.sort(first_mentions)]
    row, entity = row[order], entity[order]

    lengths = pc.list_value_length(descriptions).to_numpy()[entity].astype(np.int64)
    before = np.cumsum(lengths) - lengths
    lengths = np.clip(WORDS_PER_TITLE - (before - before[np.searchsorted(row, row)]), 0, lengths)
    edges = np.append(0, np.cumsum(lengths))
    taken = ranges(descriptions.offsets.to_numpy()[entity], lengths)
    offsets = edges[np.searchsorted(row, np.arange(len(words) + 1))]
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), descriptions.values.take(taken))


def knowledge_digest(words: Sequence[str]) -> str:
    """A logged copy keeps this, which tells later whether its knowledge has changed."""
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]


def _description_words(entities: pa.Table, segmenter: Segmenter) -> pa.ListArray:
    openings = pc.utf8_slice_codeunits(entities["description"].fill_null(""), 0, 8 * WORDS_PER_ENTITY)
    return pa.array([_first_words(opening, segmenter) for opening in openings.to_pylist()], pa.list_(pa.string()))


@lru_cache(20_000)
def _first_words(text: str, segmenter: Segmenter) -> list[str]:
    return [word for word in segmenter.cut(text) if any(map(str.isalnum, word))][:WORDS_PER_ENTITY]
