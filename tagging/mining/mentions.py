"""Finding tags in segmented text."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from ahocorasick_rs import BytesAhoCorasick

from knowledge.linking.names import name_key
from knowledge.text.finding import find_all

MENTIONS = pa.schema([("row", pa.int64()), ("start", pa.int64()), ("end", pa.int64()), ("tag", pa.string())])


def find_mentions(words: pa.ListArray | pa.ChunkedArray, tags: Sequence[str]) -> pa.Table:
    """Return each place where `words[row][start:end]` spells a tag, in reading order. Mentions may overlap."""
    names = {spelling: tag for tag in reversed(tags) if (spelling := name_key(tag))}
    flat = pa.chunked_array(pc.list_flatten(words)).cast(pa.large_binary()).combine_chunks()
    if not names or not len(flat):
        return MENTIONS.empty_table()
    text = pc.binary_join(pa.LargeListArray.from_arrays([0, len(flat)], flat), pa.scalar(b"", flat.type))[0].as_py()
    matcher = BytesAhoCorasick([spelling.encode() for spelling in names])
    found = find_all(matcher, text).T

    edges = np.concatenate([[0], np.cumsum(pc.binary_length(flat).to_numpy())])  # the byte where each word starts
    spans = np.searchsorted(edges, found[:, 1:])  # (matches, 2), in words
    whole = (edges[spans] == found[:, 1:]).all(axis=1)
    (start, end), tag = spans[whole].T, found[whole, 0]

    rows = pc.list_parent_indices(words).to_numpy()
    inside = rows[start] == rows[end - 1]
    start, end, tag = start[inside], end[inside], tag[inside]
    first = np.searchsorted(rows, rows[start])
    columns = [rows[start], start - first, end - first, pa.array(names.values()).take(tag)]
    return pa.table(columns, schema=MENTIONS).sort_by([(name, "ascending") for name in ("row", "start", "end")])


def rows_by_tag(words: pa.ListArray | pa.ChunkedArray, tags: Sequence[str]) -> dict[str, list[int]]:
    """Return the texts that mention each tag, if any does."""
    uses = find_mentions(words, tags).group_by("tag").aggregate([("row", "distinct")]).sort_by("tag")
    return dict(zip(uses["tag"].to_pylist(), map(sorted, uses["row_distinct"].to_pylist()), strict=True))
