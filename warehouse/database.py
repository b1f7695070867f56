"""A snapshot and the run log as DuckDB tables: live views for queries, and a self-contained file for analysts."""

import glob
import logging
import re
from importlib.resources import files
from pathlib import Path

import duckdb
import pyarrow as pa

from warehouse.atomic import replacing
from warehouse.errors import InputError
from warehouse.runs import finished_runs
from warehouse.snapshots import OpenSnapshot, Store

logger = logging.getLogger(__name__)

WAREHOUSE_FILE = "warehouse.duckdb"
STAMP_FILE = "warehouse.stamp"  # says what the warehouse holds, since an analyst's session may have it locked


def connect(snapshot: OpenSnapshot) -> duckdb.DuckDBPyConnection:
    """Return a database of its own, in memory, whose views read the snapshot's files."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    views = (files("warehouse") / "views.sql").read_text("utf-8")
    runs = finished_runs(snapshot.store.runs)
    connection.execute("CREATE SCHEMA stored")
    for name in set(re.findall(r"stored\.([a-z0-9_]+)", views)):
        stage = next((stage for stage in snapshot.stages if name.startswith(f"{stage}_")), None)
        folders = [snapshot.stages[stage]] if stage else runs
        paths = ", ".join(
            _literal(glob.escape(str(folder / f"{name.removeprefix(f'{stage}_')}.parquet"))) for folder in folders
        )
        source = f"read_parquet([{paths}], file_row_number = true, hive_partitioning = false)"
        connection.execute(f"CREATE VIEW stored.{name} AS FROM {source}")
    connection.execute(views)
    return connection


def query(snapshot: OpenSnapshot, sql: str) -> pa.Table:
    with connect(snapshot) as connection:
        try:
            statements = connection.extract_statements(sql)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError("kgcopy sql is read-only, and runs one query at a time.")
            return connection.sql(statements[0]).to_arrow_table()
        except duckdb.Error as error:
            raise InputError(str(error)) from error


def update_warehouse(store: Store) -> None:
    """Write the analysts' file anew, unless it already holds the current snapshot and every run."""
    snapshot, target = store.open(), store.root / WAREHOUSE_FILE
    stamp, contents = store.root / STAMP_FILE, f"{snapshot.snapshot.number} {len(finished_runs(store.runs))}"
    if target.exists() and stamp.exists() and stamp.read_text() == contents:
        return
    logger.info("Writing %s", target)
    with replacing(target) as draft, connect(snapshot) as connection:
        connection.execute(f"ATTACH {_literal(str(draft))} AS analysts (STORAGE_VERSION 'v1.0.0')")
        views = connection.sql("SELECT view_name FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal")
        for (name,) in views.fetchall():
            connection.execute(f"CREATE TABLE analysts.{name} AS FROM {name}")
        connection.execute("DETACH analysts")
        Path(f"{target}.wal").unlink(missing_ok=True)  # the old file's log must not be replayed into the new one
    stamp.write_text(contents)


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
