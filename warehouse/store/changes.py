"""What a snapshot changed. It is stored with the snapshot, so it outlives the one that it was compared with."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.inputs import ENTITIES, PAIRS, PRODUCTS
from warehouse.resources import shipped_text
from warehouse.store.comparing import compare_catalogs, load_products
from warehouse.store.stages import load_table, make_stage

CHANGES = pa.schema(
    [
        ("snapshot", pa.int64()),
        *[(name, pa.string()) for name in ("item", "change", "tag", "id", "name", "was", "became")],
    ]
)
NOT_CONTENT = ("id", "file", "line")

# item -> its stage and table, what its tag, id and name are, and the fields that count
ITEMS = {
    "product": ("catalog", "products", "'', id, title", PRODUCTS.names),
    "pair": ("pairs", "pairs", "'', id, title", PAIRS.names),
    "entity": ("knowledge", "entities", "'', id, name", ENTITIES.names[: ENTITIES.names.index("parent")]),
    "tag": ("tags", "tags", "tag, tag, tag", ["rising"]),
    "shelf": ("shelves", "shelves", "tag, id, title", ["tag"]),
}
# The catalog's changes are a stage of their own, which can be made while that catalog is being indexed.
CHANGE_STAGES = {"product_changes": ["product"], "changes": ["pair", "entity", "tag", "shelf"]}
ROWS_AT_ONCE = 100_000


def make_changes(home: Path, stage: str, snapshot: int, before: Mapping[str, Path], after: Mapping[str, Path]) -> Path:
    """Make one of the `CHANGE_STAGES`. The first snapshot has no `before`, and lists nothing."""
    compared = {item: ITEMS[item][0] for item in CHANGE_STAGES[stage]}
    differing = {
        item: [before[name], after[name]]
        for item, name in compared.items()
        if name in before and before[name] != after[name]
    }
    return make_stage(home, stage, _save_changes, snapshot, differing)


def _save_changes(folder: Path, snapshot: int, differing: dict[str, list[Path]]) -> None:
    with (folder / "changes.parquet").open("wb") as file, pq.ParquetWriter(file, CHANGES, compression="zstd") as writer:
        for item, stages in differing.items():
            whole = (load_table(stage, ITEMS[item][1]) for stage in stages)
            for sides in _differing_products(*stages) if item == "product" else [whole]:
                writer.write_table(_compare(snapshot, item, *sides))


def _differing_products(old: Path, new: Path) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Yield the rows that differ between two catalogs, one range of ids at a time."""
    found = compare_catalogs(old, new)
    rows = {old: np.flatnonzero(found.is_outdated), new: np.flatnonzero(found.is_fresh)}
    ids = {stage: load_products(stage, rows[stage], ["id"])["id"] for stage in rows}
    edges = sorted({str(some[at]) for some in ids.values() for at in range(ROWS_AT_ONCE, len(some), ROWS_AT_ONCE)})

    def in_ranges(stage: Path) -> Iterator[pa.Table]:
        for some in np.split(rows[stage], [bisect_left(ids[stage], edge, key=str) for edge in edges]):
            yield load_products(stage, some, PRODUCTS.names)

    return zip(in_ranges(old), in_ranges(new), strict=True)


def _compare(snapshot: int, item: str, earlier: pa.Table, later: pa.Table) -> pa.Table:
    _, _, keys, fields = ITEMS[item]
    content = ", ".join(f'"{field}"' for field in fields if field not in NOT_CONTENT)
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")  # it draws on standard output
        for side, rows in {"earlier": earlier, "later": later}.items():
            db.register(f"{side}_rows", rows)
            columns = f"{keys}, struct_pack({content})"
            db.execute(f"CREATE VIEW {side} (tag, id, name, fields) AS SELECT {columns} FROM {side}_rows")
        compare = shipped_text(__package__, "changes.sql")
        return db.sql(compare, params={"snapshot": snapshot, "item": item}).to_arrow_table().cast(CHANGES)
