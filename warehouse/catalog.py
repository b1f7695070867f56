"""The stored catalog: one row a product, sorted by id."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.inputs import OTHER, PRODUCTS, VARIANTS
from warehouse.store.stages import load_rows, load_table, save_tables
from warehouse.tall import sort_rows


@dataclass(frozen=True)
class Catalog:
    """All that later updates need. A catalog with no dated rows or no variants stores no table of them."""

    products: pa.Table
    dates: pa.Table  # a row a product, and a `DATE` column for each column that dated rows have filled
    variants: pa.Table  # `VARIANTS`, with their own dates

    @classmethod
    def empty(cls) -> Self:
        return cls(PRODUCTS.empty_table(), pa.table({}), VARIANTS.empty_table())

    @classmethod
    def load(cls, stage: Path) -> Self:
        held = {name: load_table(stage, name) for name in ("dates", "variants") if (stage / f"{name}.parquet").exists()}
        return cls(load_catalog(stage), held.get("dates", pa.table({})), held.get("variants", VARIANTS.empty_table()))

    def save(self, folder: Path) -> None:
        save_tables(folder, **{name: table for name, table in vars(self).items() if len(table)})

    def sorted(self) -> Self:
        """Sort by id, so that no result depends on the order of a file."""
        dates = self.dates
        if dates.num_columns:
            dates = sort_rows(dates.append_column("id", self.products["id"]), "id").drop_columns("id")
        variants = self.variants.sort_by([("id", "ascending"), ("sku", "ascending")])
        return type(self)(sort_rows(self.products, "id"), dates, variants)

    def filter(self, is_kept: np.ndarray) -> Self:
        products = self.products.filter(is_kept)
        dates = self.dates.filter(is_kept) if self.dates.num_columns else self.dates
        return type(self)(products, dates, self.variants.filter(pc.is_in(self.variants["id"], products["id"])))

    def with_ids(self, rename: Callable[[pa.ChunkedArray], pa.ChunkedArray]) -> Self:
        products, variants = (
            table.set_column(0, "id", rename(table["id"])) for table in (self.products, self.variants)
        )
        return type(self)(products, self.dates, variants)

    def undated(self) -> Self:
        return type(self)(self.products, pa.table({}), self.variants)

    def newer_than(self, updates: pa.Table) -> Self:
        """Return the products that hold a value of a later date than any of their updates has."""
        if not self.dates.num_columns:
            return self.empty()
        latest = updates.group_by("id").aggregate([("date", "max")])
        given = latest["date_max"].take(pc.index_in(self.products["id"], latest["id"]))
        is_newer = pc.greater(pc.max_element_wise(*self.dates.columns), given).fill_null(False).to_numpy()
        return self.filter(is_newer) if is_newer.any() else self.empty()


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
