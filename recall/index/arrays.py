"""Arrays on disk that open at once, whatever their size."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knowledge.ragged import ranges

Rows = NDArray[np.integer]
Mask = NDArray[np.bool_]


class Lists(NamedTuple):
    """A list of numbers for each row: that of row i is `items[edges[i] : edges[i + 1]]`."""

    edges: Rows
    items: Rows

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> Self:
        lists = one_chunk(column)
        return cls(lists.offsets.to_numpy(), lists.values.to_numpy())

    def take(self, rows: Rows) -> "Lists":
        starts = self.edges[rows]
        counts = self.edges[rows + 1] - starts
        return Lists(np.append(0, np.cumsum(counts)), self.items.take(ranges(starts, counts)))

    def owners(self) -> Rows:
        """Return the row of each item."""
        return np.repeat(np.arange(len(self.edges) - 1), np.diff(self.edges))

    def to_arrow(self) -> pa.ListArray:
        return pa.ListArray.from_arrays(self.edges.astype(np.int32, copy=False), self.items)


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def load_arrays(folder: Path, *names: str) -> list[np.ndarray]:
    return [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names]


def save_columns(folder: Path, name: str, table: pa.Table) -> None:
    with pa.ipc.new_file(str(folder / f"{name}.arrow"), table.schema) as file:
        file.write_table(table.combine_chunks())


def load_columns(folder: Path, name: str) -> pa.Table:
    """The table stays mapped into memory, and holds no file open."""
    with pa.memory_map(str(folder / f"{name}.arrow")) as file:
        return pa.ipc.open_file(file).read_all()


def one_chunk(column: pa.ChunkedArray) -> pa.Array:
    """`combine_chunks` would copy even a single chunk."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def codes_of(values: pa.Array | pa.ChunkedArray) -> tuple[Rows, pa.Array]:
    """Number the distinct values, and return them too. Unknown is -1."""
    encoded = pa.chunked_array(values).dictionary_encode().combine_chunks()
    return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary


def to_column(matrix: np.ndarray) -> pa.FixedSizeListArray:
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])


def to_matrix(column: pa.ChunkedArray) -> np.ndarray:
    return one_chunk(column).values.to_numpy().reshape(len(column), column.type.list_size)
