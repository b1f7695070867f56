"""Read the wanted columns of a Parquet file as text."""

import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.reading.blocks import Block
from warehouse.reading.columns import SAMPLE_ROWS, ColumnChooser
from warehouse.reading.grid import BLOCK_ROWS
from warehouse.reading.streams import open_bytes


def parquet_blocks(chooser: ColumnChooser) -> Iterator[Block]:
    file, first = str(chooser.path), 1
    with open_bytes(chooser.path) as stream:
        parquet = pq.ParquetFile(stream)
        header = parquet.schema_arrow.names
        first_rows = next(parquet.iter_batches(SAMPLE_ROWS), None)
        columns = [_as_text(column).fill_null("").to_pylist() for column in first_rows.columns] if first_rows else []
        chosen = chooser.choose(file, header, list(zip(*columns, strict=True)))
        names = {field: header[at] for field, at in chosen.items()}
        for batch in parquet.iter_batches(BLOCK_ROWS, columns=sorted(set(names.values()))) if names else ():
            cells = {field: _as_text(batch[name]) for field, name in names.items()}
            text = pc.binary_join_element_wise(*cells.values(), "\t", null_handling="replace")
            lines = pa.array(np.arange(first, first + len(batch)))
            first += len(batch)
            yield Block(file, lines, cells, text, pa.nulls(len(batch), pa.string()))


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        values = column.to_pylist()
        return pa.array([json.dumps(v, ensure_ascii=False, default=str) if v else None for v in values], pa.string())
    if column.type in (pa.binary(), pa.large_binary()):  # text of an old writer, or a picture
        return pa.array([value and value.decode(errors="replace") for value in column.to_pylist()], pa.string())
    if pa.types.is_floating(column.type):  # whole numbers with gaps are often saved as floats
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        digits = pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string())
        return pc.coalesce(digits, column.cast(pa.string()))
    return column.cast(pa.string())
