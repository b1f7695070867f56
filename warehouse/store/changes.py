"""What a snapshot changed. It is stored with the snapshot, so it outlives the one that it was compared with."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.catalog import catalog_columns, load_catalog
from warehouse.inputs import ENTITIES, PAIRS, PRODUCTS
from warehouse.plain import quoted
from warehouse.resources import shipped_text
from warehouse.store.comparing import PLACE, Comparison, compare_catalogs, load_products
from warehouse.store.damage import find_damage
from warehouse.store.stages import load_table, make_stage

CHANGES = pa.schema(
    [
        ("snapshot", pa.int64()),
        *[(name, pa.string()) for name in ("item", "change", "tag", "id", "name", "was", "became")],
    ]
)
NOT_CONTENT = ("id", *PLACE)

# item -> its stage and table, what its tag, id and name are, and the fields that count
ITEMS = {
    "product": ("catalog", "products", "'', id, title", PRODUCTS.names),
    "pair": ("pairs", "pairs", "'', id, title", PAIRS.names),
    "entity": ("knowledge", "entities", "'', id, name", ENTITIES.names),
    "tag": ("tags", "tags", "tag, tag, tag", ["rising"]),
    "shelf": ("shelves", "shelves", "tag, id, title", ["tag"]),
}
# The catalog's changes are a stage of their own, which can be made while that catalog is being indexed.
CHANGE_STAGES = {"product_changes": ["product"], "changes": ["pair", "entity", "tag", "shelf"]}
ROWS_AT_ONCE = 100_000
BATCH_ROWS = 10_000  # an Arrow array holds 2 GiB of text at most


def make_changes(home: Path, stage: str, snapshot: int, before: Mapping[str, Path], after: Mapping[str, Path]) -> Path:
    """Make one of the `CHANGE_STAGES`. The first snapshot has no `before`, and lists nothing."""
    compared = {item: ITEMS[item][0] for item in CHANGE_STAGES[stage]}
    differing = {
        item: [before[name], after[name]]
        for item, name in compared.items()
        if name in before and before[name] != after[name] and not find_damage(before[name])
    }
    return make_stage(home, stage, _save_changes, snapshot, differing)


def _save_changes(folder: Path, snapshot: int, differing: dict[str, list[Path]]) -> None:
    with (folder / "changes.parquet").open("wb") as file, pq.ParquetWriter(file, CHANGES, compression="zstd") as writer:
        for item, stages in differing.items():
            if item == "product":
                for table in _product_changes(snapshot, *stages):
                    writer.write_table(table)
            else:
                sides = (load_table(stage, ITEMS[item][1]) for stage in stages)
                writer.write_table(_compare(snapshot, item, ITEMS[item][3], *sides))


def _product_changes(snapshot: int, old: Path, new: Path) -> Iterator[pa.Table]:
    """Yield the products that differ, a range of ids at a time. Of a large feed, only its own columns are listed."""
    found = compare_catalogs(old, new)
    is_described = found.is_described_anew
    is_fed = found.is_changed & ~is_described
    if np.count_nonzero(is_fed) > ROWS_AT_ONCE:
        yield _fed(snapshot, old, new, found, np.flatnonzero(is_fed))
    else:
        is_described |= is_fed
    rows = {old: np.flatnonzero(found.is_left_by(~is_described)), new: np.flatnonzero(is_described)}
    ids = {stage: load_products(stage, rows[stage], ["id"])["id"] for stage in rows}
    edges = sorted({str(some[at]) for some in ids.values() for at in range(ROWS_AT_ONCE, len(some), ROWS_AT_ONCE)})
    columns = list(dict.fromkeys([*catalog_columns(new), *catalog_columns(old)]))

    def in_ranges(stage: Path) -> Iterator[pa.Table]:
        for some in np.split(rows[stage], [bisect_left(ids[stage], edge, key=str) for edge in edges]):
            yield load_products(stage, some, columns)

    for sides in zip(in_ranges(old), in_ranges(new), strict=True):
        yield _compare(snapshot, "product", columns, *sides)


def _fed(snapshot: int, old: Path, new: Path, found: Comparison, rows: np.ndarray) -> pa.Table:
    """These products are in the same order in both catalogs, so they need no join."""
    columns = [name for name in found.differs if name not in NOT_CONTENT]
    later = load_catalog(new, ["id", "title", *columns], rows)
    with _connect() as db:
        was, became = (
            db.from_arrow(side).project(f"to_json({_packed(columns)})::VARCHAR").to_arrow_table(BATCH_ROWS)[0]
            for side in (load_catalog(old, columns, found.earlier[rows]), later)
        )
    same = (
        pa.repeat(pa.scalar(value, field.type), len(rows))
        for value, field in zip((snapshot, "product", "changed", None), CHANGES, strict=False)
    )
    return pa.table([*same, later["id"], later["title"], was, became], schema=CHANGES)


def _compare(snapshot: int, item: str, fields: Sequence[str], *sides: pa.Table) -> pa.Table:
    columns = f"{ITEMS[item][2]}, {_packed([field for field in fields if field not in NOT_CONTENT])}"
    with _connect() as db:
        for side, rows in zip(("earlier", "later"), sides, strict=True):
            db.register(f"{side}_rows", rows)
            db.execute(f"CREATE VIEW {side} (tag, id, name, fields) AS SELECT {columns} FROM {side}_rows")
        compared = db.sql(shipped_text(__package__, "changes.sql"), params={"snapshot": snapshot, "item": item})
        return compared.to_arrow_table(BATCH_ROWS).cast(CHANGES)


def _packed(columns: Sequence[str]) -> str:
    return f"struct_pack({', '.join(map(quoted, columns))})"


def _connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect().execute("SET enable_progress_bar = false")  # it draws on standard output
