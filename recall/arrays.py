"""Arrays on disk that open at once, whatever their size."""

from pathlib import Path

import numpy as np
import pyarrow as pa


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def load_arrays(folder: Path, *names: str) -> list[np.ndarray]:
    return [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names]


def save_columns(folder: Path, name: str, table: pa.Table) -> None:
    with pa.ipc.new_file(str(folder / f"{name}.arrow"), table.schema) as file:
        file.write_table(table.combine_chunks())


def load_columns(folder: Path, name: str) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(folder / f"{name}.arrow"))).read_all()
