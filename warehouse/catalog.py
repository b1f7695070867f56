"""The stored catalog: one row a product, sorted by id."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.inputs import OTHER, PRODUCTS
from warehouse.store.stages import load_rows, load_table


def catalog_columns(stage: Path) -> list[str]:
    """Return the columns of `PRODUCTS`, and then the user's own."""
    return [*PRODUCTS.names, *other_columns(stored_columns(stage))]


def stored_columns(stage: Path) -> list[str]:
    return pq.read_schema(stage / "products.parquet").names


def other_columns(names: Sequence[str]) -> list[str]:
    return [name for name in names if name.startswith(OTHER)]


def load_catalog(stage: Path, columns: Sequence[str] | None = None, rows: np.ndarray | None = None) -> pa.Table:
    """Return these columns of the `rows`, which are in order. Both default to all."""
    columns = catalog_columns(stage) if columns is None else columns
    held = [name for name in stored_columns(stage) if name in columns] or ["line"]
    table = load_table(stage, "products", held) if rows is None else load_rows(stage, "products", rows, held)
    return with_every(table, columns)


def load_other_columns(stage: Path, ids: Sequence[str]) -> pa.Table:
    """Return the user's own columns under their headers, with a row for each id."""
    if not (names := other_columns(stored_columns(stage))):
        return pa.table({})
    places = pc.index_in(pa.array(ids, pa.string()), load_catalog(stage, ["id"])["id"])
    rows = np.unique(places.drop_null().to_numpy())
    found = load_catalog(stage, names, rows).take(pc.index_in(places, pa.array(rows)))
    return found.rename_columns([name.removeprefix(OTHER) for name in names])


def with_every(table: pa.Table, columns: Sequence[str]) -> pa.Table:
    """Select columns. One that the table lacks is unknown, and a product is on sale unless a file says otherwise."""

    def absent(name: str) -> pa.Array:
        if name == "on_sale":
            return pa.repeat(True, len(table))
        return pa.nulls(len(table), PRODUCTS.field(name).type if name in PRODUCTS.names else pa.string())

    held = set(table.column_names)
    return pa.table({name: table[name] if name in held else absent(name) for name in columns})
