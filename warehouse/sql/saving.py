"""A snapshot's database as one file: written from nothing, or patched from the file of an earlier snapshot."""

import hashlib
import re
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.catalog import load_catalog, other_columns, stored_columns
from warehouse.inputs import DESCRIBING, PRODUCTS
from warehouse.plain import quoted
from warehouse.sql.database import Connection, add_comments, literal, read_schema, table_names
from warehouse.store.comparing import Comparison, compare_catalogs

# While these stages stay, so do the settled tables, and so does every row of the other large tables.
FOUNDATIONS = ("corpus", "mined", "lexicon", "knowledge")
SETTLED = {"pairs", "entities", "tag_mentions"}
PATCHED = {"products", "links", "copies", "attention", "changes"}
MOST_PATCHED = 0.25  # of the catalog, described anew; a new file is then as quick, and smaller
ROW_GROUP = 122_880  # rows, in DuckDB
MEMORY = "1GB"  # DuckDB would otherwise keep all that it has written


def foundation(stages: Mapping[str, Path]) -> str:
    """Return what two files must have in common for one to be patched into the other."""
    facts = [version("kgcopy"), *map(read_schema, ("tables.sql", "views.sql")), *(stages[n].name for n in FOUNDATIONS)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def save_database(connection: Connection, path: Path, on_table: Callable[[], object]) -> None:
    """Write everything to one file that needs no other, in a format that DuckDB 1.0 opens."""
    _attach(connection, path)
    for name in _tables(connection):
        try:
            connection.execute(f"CREATE TABLE saved.{name} AS FROM {name}")
        except duckdb.OutOfMemoryException:  # very long rows, or very many cores
            connection.execute(f"RESET memory_limit; CREATE TABLE saved.{name} AS FROM {name}")
        on_table()
    connection.execute(f"USE saved; {read_schema('views.sql')}")
    _detach(connection)


def patch_database(connection: Connection, path: Path, held: Path, catalog: Path) -> bool:
    """Update a file with the same `foundation` and the catalog `held`. Return false if too much has changed."""
    found = compare_catalogs(held, catalog)
    _attach(connection, path)
    is_fresh = found.is_described_anew | _is_retyped(connection, catalog)
    is_outdated = found.is_left_by(~is_fresh)
    if max(is_outdated.mean(), is_fresh.mean()) > MOST_PATCHED or not _add_columns(connection):
        connection.execute("DETACH saved")
        return False
    connection.execute("SET enable_external_file_cache = false")  # each stage is read once
    if not is_fragmented(connection, "saved.products"):  # DuckDB would rewrite the last row groups at every patch
        connection.execute("SET max_vacuum_tasks = 0")
    _update_products(connection, catalog, found, ~is_fresh)
    if is_outdated.any() or is_fresh.any():
        connection.register("outdated", load_catalog(held, ["id"]).filter(is_outdated))
        connection.register("fresh", load_catalog(catalog, ["id"]).filter(is_fresh))
        connection.execute(read_schema("patch_catalog.sql"))
        connection.unregister("outdated").unregister("fresh")
    _patch_log(connection, "SELECT run_id FROM {}runs", "run_id", ["copies", "attention"])
    _patch_log(connection, "SELECT snapshot FROM {}snapshots WHERE state <> 'pruned'", "snapshot", ["changes"])
    for name in sorted(set(_tables(connection)) - SETTLED - PATCHED):
        connection.execute(f"CREATE OR REPLACE TABLE saved.{name} AS FROM {name}")
    connection.execute("USE saved")
    _detach(connection)
    return True


def is_fragmented(connection: Connection, table: str) -> bool:
    """Whether deleted rows and small additions have doubled the row groups that a table needs."""
    ((groups,),) = connection.sql(f"SELECT count(DISTINCT row_group_id) FROM pragma_storage_info('{table}')").fetchall()
    return groups > 2 * (len(connection.sql(f"FROM {table}")) // ROW_GROUP + 1)


def _is_retyped(connection: Connection, catalog: Path) -> np.ndarray | bool:
    """Mark the products whose correction was made, changed or undone since the file was written."""
    then, now = (set(connection.sql(f"FROM {side}corrected_types").fetchall()) for side in ("saved.", ""))
    if then == now:
        return False
    return pc.is_in(load_catalog(catalog, ["id"])["id"], pa.array([row[0] for row in then ^ now])).to_numpy()


def _add_columns(connection: Connection) -> bool:
    """Add the user's new columns. Return false if the file's own are not the first of those that are wanted."""
    held, wanted = (connection.sql(f"FROM {table}").columns for table in ("saved.products", "products"))
    if held != wanted[: len(held)]:
        return False
    for name in wanted[len(held) :]:
        connection.execute(f"ALTER TABLE saved.products ADD COLUMN {quoted(name)} VARCHAR")
    return True


def _update_products(connection: Connection, catalog: Path, found: Comparison, is_kept: np.ndarray) -> None:
    """Write only the columns that have changed, such as prices and stock, of products that are described as before."""
    shown, others = connection.sql("FROM products").columns, other_columns(stored_columns(catalog))
    names = {name: name for name in PRODUCTS.names if name in shown and name not in DESCRIBING}
    names |= dict(zip(others, shown[len(shown) - len(others) :], strict=True))
    if changed := [name for name in names if name in found.differs]:
        connection.register(
            "given", load_catalog(catalog, ["id", *changed]).filter(is_kept & found.differs_in(changed))
        )
        values = ", ".join(f"{quoted(names[name])} = given.{quoted(name)}" for name in changed)
        connection.execute(f"UPDATE saved.products SET {values} FROM given WHERE products.id = given.id")
        connection.unregister("given")


def _patch_log(connection: Connection, listing: str, key: str, tables: list[str]) -> None:
    """The rows under one key never change: they come and go together."""
    held, wanted = ({row[0] for row in connection.sql(listing.format(side)).fetchall()} for side in ("saved.", ""))
    for name in tables:
        if gone := sorted(held - wanted):
            connection.execute(f"DELETE FROM saved.{name} WHERE {key} IN ({_marks(gone)})", gone)
        if new := sorted(wanted - held):
            connection.execute(f"INSERT INTO saved.{name} FROM {name} WHERE {key} IN ({_marks(new)})", new)


def _marks(values: list[object]) -> str:
    return ", ".join("?" * len(values))


def _tables(connection: Connection) -> list[str]:
    views = re.findall(r"VIEW (\w+)", read_schema("views.sql"))
    return sorted({*table_names(connection, "view"), *table_names(connection, "table")}.difference(views))


def _attach(connection: Connection, path: Path) -> None:
    connection.execute(
        f"SET memory_limit = '{MEMORY}'; ATTACH {literal(str(path))} AS saved (STORAGE_VERSION 'v1.0.0')"
    )


def _detach(connection: Connection) -> None:
    connection.begin()  # or each comment would wait for the disk
    add_comments(connection)
    connection.commit()
    connection.execute("CHECKPOINT saved; USE memory; DETACH saved")  # detaching alone would hide a full disk
