"""The log of generation runs: each run is a folder with its settings, its copies and their attention."""

import json
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.errors import InputError
from warehouse.store.atomic import sync, sync_folder, sync_open
from warehouse.store.damage import DamageError, find_damage
from warehouse.store.packing import FEWEST_PACKED, ROWS_A_GROUP, Log, pack_runs
from warehouse.store.stages import PARTIAL, save_tables

_RUN_ID = re.compile(r"[a-z0-9-]{1,100}")
WORDS = pa.list_(pa.string())
NO_WORDS = "the title has no words"  # a reason for having no copy
SOURCE_FIELDS = ("text", "fact", "field", "entity_id", "wording")
RUNS = pa.schema(
    [
        *[(name, pa.string()) for name in ("run_id", "kind", "writer", "settings")],
        ("started", pa.timestamp("ms")),
        ("copies", pa.int64()),
    ]
)
COPIES = pa.schema(
    [
        ("run_id", pa.string()),
        ("copy_id", pa.int64()),
        *[(name, pa.string()) for name in ("id", "title", "copy", "reason")],
        ("score", pa.float64()),
        ("knowledge", pa.string()),  # a digest of the knowledge that the copy was written from
        ("title_words", WORDS),
        ("words", WORDS),
        ("attention", pa.list_(pa.float32())),  # (words, title words), flattened
        ("sources", pa.list_(pa.struct(dict.fromkeys(SOURCE_FIELDS, pa.string())))),  # older runs lack this column
    ]
)


@contextmanager
def new_run(runs: Path, kind: str, within: Path | None = None) -> Iterator[Path]:
    """Yield a folder for `save_run`, by default among the `runs`. If the block ends well it joins them."""
    name = f"{kind}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(8)}"  # a second may see hundreds
    partial, run = (within or runs) / (name + PARTIAL), runs / name
    partial.mkdir(parents=True)
    try:
        yield partial
        partial.rename(run)
        sync_folder(runs)
    except BaseException:
        shutil.rmtree(partial, ignore_errors=True)
        raise
    if not secrets.randbelow(FEWEST_PACKED):  # looking at the log costs more than a short request does
        pack_runs(runs)


def save_run(
    folder: Path,
    kind: str,
    writer: str,
    settings: Mapping[str, object],
    parts: Iterable[pa.Table],
    expected: int | None = None,
) -> None:
    """Write a run as its `parts` arrive, so that it would survive a power cut. Their `COPIES` are numbered here.

    A short run gives its `expected` number of copies, and all but they are on disk while the first is being made.
    """
    run_id, started, count = folder.name.removesuffix(PARTIAL), datetime.now(UTC).replace(tzinfo=None), 0

    def describe(copies: int) -> None:
        run = [run_id, kind, writer, json.dumps(settings, ensure_ascii=False), started, copies]
        save_tables(folder, run=pa.table([[value] for value in run], schema=RUNS))
        sync(folder / "run.parquet")
        sync_folder(folder)

    options = {"compression": "none" if expected == 1 else "zstd", "write_statistics": COPIES.names[:3]}
    with (folder / "copies.parquet").open("wb") as file:
        with pq.ParquetWriter(file, COPIES, use_dictionary=False, **options) as log:
            if expected is not None:
                describe(expected)
            named = pa.scalar(run_id, pa.string())
            for part in regrouped(parts, ROWS_A_GROUP):
                numbers = [pa.repeat(named, len(part)), pa.array(range(count, count + len(part)), pa.int64())]
                log.write_table(pa.Table.from_arrays([*numbers, *part.columns[2:]], schema=COPIES))
                count += len(part)
        sync_open(file)
    if count != expected:
        describe(count)


def logged_copies(run: Path, columns: list[str]) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(run / "copies.parquet") as file:
        for group in range(file.num_row_groups):  # `iter_batches` would hold on to all that it has read
            yield from file.read_row_group(group, columns, use_threads=False).to_batches()


def regrouped(tables: Iterable[pa.Table], rows: int) -> Iterator[pa.Table]:
    """Yield the same rows in tables of one size, but for the last."""
    held: list[pa.Table] = []
    count = 0
    for table in tables:
        held.append(table)
        count += len(table)
        while count >= rows:
            whole = pa.concat_tables(held)
            yield whole[:rows]
            held, count = [whole[rows:]], count - rows
    if count:
        yield pa.concat_tables(held)


def logged_copy(runs: Path, run_id: str, copy_id: int, columns: list[str]) -> dict[str, Any]:
    is_loose = _RUN_ID.fullmatch(run_id) and (runs / run_id).is_dir()
    if (folder := runs / run_id if is_loose else Log(runs).folder_of(run_id)) is None:
        raise InputError(f"There is no run {run_id!r}. The table `runs` lists them.")
    if damage := find_damage(folder):
        raise DamageError(f"{damage}. Restore it from a backup, or delete its folder.")
    with (folder / "copies.parquet").open("rb") as file:
        wanted = (pc.field("run_id") == run_id) & (pc.field("copy_id") == copy_id)
        rows = pq.read_table(file, columns=columns, filters=wanted).to_pylist()
    if not rows:
        raise InputError(f"Run {run_id} has no copy {copy_id}. The table `copies` lists them.")
    return rows[0]
