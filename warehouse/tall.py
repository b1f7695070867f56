"""Columns of over 2 GiB of text. One Arrow array holds no more, and Arrow's `take` joins a column into one."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

ARRAY_BYTES = 1 << 30


def take_column(column: pa.ChunkedArray, rows: np.ndarray | pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """Return `column.take(rows)`, in as many chunks as the text needs."""
    if column.type != pa.string():
        return column.take(rows)
    sizes = pc.binary_length(column).take(rows).fill_null(0).to_numpy()
    if max(column.nbytes, sizes.sum(dtype=np.int64)) < ARRAY_BYTES:
        return column.take(rows)
    whole = column.cast(pa.large_string()).combine_chunks()
    blocks = np.cumsum(sizes, dtype=np.int64) // (ARRAY_BYTES // 8)
    edges = [0, *(np.flatnonzero(np.diff(blocks)) + 1).tolist(), len(sizes)]
    parts = (pa.chunked_array([whole]).take(rows[start:end]) for start, end in pairwise(edges))
    return pa.chunked_array([chunk for part in parts for chunk in part.cast(pa.string()).chunks], pa.string())


def take_rows(table: pa.Table, rows: np.ndarray | pa.Array | pa.ChunkedArray) -> pa.Table:
    return pa.Table.from_arrays([take_column(column, rows) for column in table.columns], schema=table.schema)


def sort_rows(table: pa.Table, key: str) -> pa.Table:
    keys = table[key]
    if pc.all(pc.less_equal(keys[:-1], keys[1:]), min_count=0).as_py():
        return table
    return take_rows(table, pc.sort_indices(keys.cast(pa.large_string()).combine_chunks()))


def joined(table: pa.Table) -> pa.Table:
    """Return `table.combine_chunks()`, with 64-bit offsets for the text that needs them."""
    for at, field in enumerate(table.schema):
        if field.type == pa.string() and table[at].nbytes >= ARRAY_BYTES:
            table = table.set_column(at, field.name, table[at].cast(pa.large_string()))
    return table.combine_chunks()
