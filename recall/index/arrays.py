"""Arrays on disk that open at once, whatever their size."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

Record = TypeVar("Record", bound=NamedTuple)

BUFFER = 2**21  # bytes


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def save_pieces(folder: Path, name: str, like: np.ndarray, pieces: Iterable[np.ndarray]) -> None:
    """Save what joining the pieces would give, without holding it. They have the type and width of `like`."""
    header, length = np.lib.format.header_data_from_array_1_0(like[:0]), 0
    with (folder / f"{name}.npy").open("wb", BUFFER) as file:
        np.lib.format.write_array_header_1_0(file, header)  # it leaves room for any length
        for piece in pieces:
            file.write(piece.data)
            length += len(piece)
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, header | {"shape": (length, *like.shape[1:])})


def load_arrays(folder: Path, *names: str) -> list[np.ndarray]:
    return [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names]


def save_record(folder: Path, name: str, record: NamedTuple) -> None:
    """Save a named tuple of arrays, and of other such tuples."""
    for field, value in record._asdict().items():
        if isinstance(value, np.ndarray):
            save_arrays(folder, **{f"{name}_{field}": value})
        else:
            save_record(folder, f"{name}_{field}", value)


def load_record(folder: Path, name: str, kind: type[Record]) -> Record:
    return kind._make(
        load_record(folder, f"{name}_{field}", part)
        if hasattr(part, "_fields")
        else load_arrays(folder, f"{name}_{field}")[0]
        for field, part in kind.__annotations__.items()
    )


def save_columns(folder: Path, name: str, table: pa.Table) -> None:
    with pa.ipc.new_file(str(folder / f"{name}.arrow"), table.schema) as file:
        file.write_table(table.combine_chunks())


def load_columns(folder: Path, name: str) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(folder / f"{name}.arrow"))).read_all()
