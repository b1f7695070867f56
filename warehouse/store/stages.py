"""Stage outputs: folders named by what went into them, which appear whole or not at all.

Finding a stage already made is what resumes an interrupted job and keeps a small refresh small.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import TypeVarTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.resources import shipped_toml
from warehouse.store.atomic import sync, sync_folder
from warehouse.store.damage import find_damage, record_sizes
from warehouse.tall import take_rows

Inputs = TypeVarTuple("Inputs")

PARTIAL = ".partial"
KEY_LENGTH = 12


def save_tables(folder: Path, **tables: pa.Table) -> None:
    for name, table in tables.items():
        with (folder / f"{name}.parquet").open("wb") as file:
            pq.write_table(table, file, compression="zstd", compression_level=1, row_group_size=100_000)


def load_table(folder: Path, name: str, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(folder / f"{name}.parquet") as file:
        return file.read(columns)


def count_rows(folder: Path, name: str) -> int:
    return pq.read_metadata(folder / f"{name}.parquet").num_rows


def sample_rows(total: int, most: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(total)[:most])


def load_rows(folder: Path, name: str, rows: np.ndarray, columns: list[str]) -> pa.Table:
    """Return these rows, which are in order, holding one row group in memory at a time."""
    with pq.ParquetFile(folder / f"{name}.parquet") as file:
        firsts = np.cumsum([0, *(file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))])
        groups = enumerate(np.split(rows, np.searchsorted(rows, firsts[1:-1])))
        parts = [take_rows(file.read_row_group(at, columns), some - firsts[at]) for at, some in groups if len(some)]
        return pa.concat_tables([file.schema_arrow.empty_table().select(columns), *parts])


def load_as(folder: Path, name: str, schema: pa.Schema, rows: np.ndarray | None = None) -> pa.Table:
    """Return a table, or only these rows, in `schema`. A column that an older file lacks is null."""
    stored = pq.read_schema(folder / f"{name}.parquet").names
    columns = [column for column in schema.names if column in stored]
    table = load_table(folder, name, columns) if rows is None else load_rows(folder, name, rows, columns)
    return pa.concat_tables([schema.empty_table(), table], promote_options="default").cast(schema)


def stage_folder(parent: Path, name: str, *inputs: object) -> Path:
    code = version("kgcopy"), shipped_toml(__package__, "stage_versions.toml").get(name)
    recipe = json.dumps([code, inputs], default=_describe, sort_keys=True)
    return parent / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:KEY_LENGTH]}"


def make_stage(parent: Path, name: str, make: Callable[[Path, *Inputs], object], *inputs: *Inputs) -> Path:
    """Return the folder that `make(folder, *inputs)` fills, calling it only if that folder is missing or damaged.

    The inputs are earlier stages, configs and plain values. After an interruption `make` gets the same folder again,
    with whatever it had put there.
    """
    folder = stage_folder(parent, name, *inputs)
    if not is_made(folder):
        partial = folder.with_name(folder.name + PARTIAL)
        partial.mkdir(parents=True, exist_ok=True)
        make(partial, *inputs)
        record_sizes(partial)
        land(partial, folder)
    return folder


def keep_input(
    parent: Path, name: str, save: Callable[[Path], object], are_alike: Callable[[Path, Path], bool] | None = None
) -> Path:
    """Store what comes from outside as a stage named by the content of the files that `save` writes.

    A stored stage that is alike stands in for the new one, so that what was made from it is found again.
    """
    partial = parent / f"{name}{PARTIAL}"
    shutil.rmtree(partial, ignore_errors=True)  # an interrupted job may have been given other files
    partial.mkdir(parents=True)
    save(partial)
    digest = hashlib.sha256()
    for path in sorted(partial.iterdir()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    folder = parent / f"{name}-{digest.hexdigest()[:KEY_LENGTH]}"
    record_sizes(partial)
    if are_alike and not folder.exists():
        whole = (stored for stored in sorted(parent.glob(f"{name}-*")) if not find_damage(stored))
        folder = next((stored for stored in whole if are_alike(stored, partial)), folder)
    if is_made(folder):
        shutil.rmtree(partial)
    else:
        land(partial, folder)
    return folder


@contextmanager
def training_input(parent: Path, name: str, **tables: pa.Table) -> Iterator[Path]:
    """Yield a stage that holds `tables` only while a model learns: chats and reports are not the workspace's to keep.

    A rerun stores them under the same name, and so still resumes.
    """
    folder = keep_input(parent, name, lambda folder: save_tables(folder, **tables))
    try:
        yield folder
    finally:
        shutil.rmtree(folder.rename(parent / f"{name}{PARTIAL}"))  # half deleted in place, it would pass for whole


def is_made(folder: Path) -> bool:
    """A damaged stage is deleted, to be made again."""
    if folder.exists() and find_damage(folder):
        doomed = folder.with_name(f"{folder.name}.damaged")  # half deleted in place, it could pass for whole
        shutil.rmtree(doomed, ignore_errors=True)
        shutil.rmtree(folder.rename(doomed), ignore_errors=True)
    return folder.exists()


def land(partial: Path, folder: Path) -> None:
    """Give a finished folder its name, once its files would survive a power cut."""
    for path in partial.rglob("*"):
        if path.is_file():
            sync(path)
    sync_folder(partial)
    partial.rename(folder)
    sync_folder(folder.parent)


def _describe(value: object) -> object:
    # A stage counts by its name alone, so that a workspace can be moved.
    return value.name if isinstance(value, Path) else asdict(value)  # type: ignore[call-overload]
