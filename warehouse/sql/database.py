"""A snapshot, its history and the run log as a DuckDB database in memory, whose views read their files in place."""

import glob
import json
import logging
import re
import tempfile
import uuid
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import duckdb
import pyarrow as pa
from duckdb.func import PythonUDFType
from duckdb.sqltypes import VARCHAR

from warehouse.catalog import other_columns, stored_columns
from warehouse.inputs import OTHER
from warehouse.plain import distinct_names, quoted
from warehouse.resources import shipped_text, shipped_toml
from warehouse.store.changes import CHANGE_STAGES, CHANGES
from warehouse.store.damage import find_damage
from warehouse.store.packing import FEWEST_PACKED, Log, pack_runs
from warehouse.store.parts import part_folders
from warehouse.store.runs import COPIES, RUNS
from warehouse.store.snapshots import Ledger, Stages, Store

logger = logging.getLogger(__name__)

Connection = duckdb.DuckDBPyConnection

SNAPSHOTS = pa.schema(
    [
        *[(name, pa.int64()) for name in ("snapshot", "parent")],
        ("published", pa.timestamp("us")),  # a time zone would make DuckDB's Python client ask for pytz
        *[(name, pa.string()) for name in ("job", "state", "report")],
    ]
)


def connect(
    store: Store, ledger: Ledger, decisions: pa.Table, knowledge_now: Callable[[pa.ChunkedArray], pa.Array]
) -> Connection:
    """`knowledge_now` gives the digest of each title's knowledge. The caller keeps the kept snapshots from pruning."""
    spill = Path(tempfile.gettempdir(), f"kgcopy-{uuid.uuid4().hex}")  # DuckDB makes it if need be, and removes it
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": str(spill)})
    connection.execute("SET enable_progress_bar = false")  # it draws on standard output
    connection.create_function("knowledge_now", knowledge_now, [VARCHAR], VARCHAR, type=PythonUDFType.ARROW)
    stages, runs = Stages(store.root, ledger.find().stages), _logged(store.runs)

    def stored(name: re.Match[str]) -> str:
        if name[1] == "titles":
            return _in_parts(stages["titles"], name[2])
        if (name[1], name[2]) == ("catalog", "other_columns"):
            return _other_columns(stages["catalog"])
        if (name[1], name[2]) == ("catalog", "products"):
            return _catalog(stages["catalog"])
        if name[1] == "runs" and not runs:
            return _no_rows(connection, {"run": RUNS, "copies": COPIES}[name[2]])
        return _parquet(runs if name[1] == "runs" else [stages[name[1]]], name[2])

    connection.execute(re.sub(r"stored\.([a-z0-9_]+)\.([a-z0-9_]+)", stored, read_schema("tables.sql")))

    connection.from_arrow(decisions).create("decisions")
    connection.from_arrow(_snapshots(ledger)).create("snapshots")
    kept = [snapshot.stages for snapshot in ledger.snapshots.values() if snapshot.kept]
    listed = [store.root / stages[name] for stages in kept for name in CHANGE_STAGES if name in stages]
    damaged = {folder: damage for folder in listed if (damage := find_damage(folder))}
    for damage in damaged.values():
        logger.warning("%s. The table `changes` goes without it.", damage)
    if changes := [folder for folder in listed if folder not in damaged]:
        connection.execute(
            f"CREATE VIEW changes AS SELECT * EXCLUDE (file_row_number) FROM {_parquet(changes, 'changes')}"
        )
    else:
        connection.from_arrow(CHANGES.empty_table()).create("changes")
    connection.execute(read_schema("views.sql"))
    return connection


def _logged(runs: Path) -> list[Path]:
    """Requests pack the log as they go, so only an older workspace has many runs that are still loose."""
    if len((log := Log(runs)).short_runs()) > 8 * FEWEST_PACKED:
        pack_runs(runs)
        log = Log(runs)
    for damage in log.damaged:
        logger.warning("%s. Its run is left out: restore it from a backup, or delete its folder.", damage)
    return log.folders()


def add_comments(connection: Connection) -> None:
    comments = shipped_toml(__package__, "comments.toml")
    views = table_names(connection, "view")
    for name, comment in comments["tables"].items():
        statements = [f"COMMENT ON {'VIEW' if name in views else 'TABLE'} {name} IS {literal(comment)}"]
        theirs = connection.sql("FROM products").columns if name == "products" else []
        for column, text in (
            dict.fromkeys(theirs, "From your own files, as text.") | comments["columns"][name]
        ).items():
            statements.append(f"COMMENT ON COLUMN {name}.{quoted(column)} IS {literal(text)}")
        connection.execute(";".join(statements))


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def table_names(connection: Connection, kind: str) -> set[str]:
    listed = f"SELECT {kind}_name FROM duckdb_{kind}s() WHERE database_name = current_database() AND NOT internal"
    return {name for (name,) in connection.sql(listed).fetchall()}


def _parquet(folders: list[Path], table: str) -> str:
    paths = ", ".join(literal(glob.escape(f"{folder}/{table}.parquet")) for folder in folders)
    return f"read_parquet([{paths}], file_row_number = true, hive_partitioning = false)"


def _no_rows(connection: Connection, schema: pa.Schema) -> str:
    blank = connection.from_arrow(schema.empty_table())
    columns = (f"NULL::{kind} AS {quoted(name)}" for name, kind in zip(blank.columns, blank.types, strict=True))
    return f"(SELECT {', '.join(columns)}, 0::BIGINT AS file_row_number LIMIT 0)"


def _catalog(stage: Path) -> str:
    """A catalog of format 1 lacks the columns that say what can be bought."""
    added = (
        "" if "on_sale" in stored_columns(stage) else ", NULL::BIGINT AS stock, true AS on_sale, NULL::TEXT AS image"
    )
    return f"(SELECT *{added} FROM {_parquet([stage], 'products')})"


def _other_columns(stage: Path) -> str:
    """Select the user's own columns under their headers. One that has a name of kgcopy's gets a number."""
    ours, theirs = (
        list(shipped_toml(__package__, "comments.toml")["columns"]["products"]),
        other_columns(stored_columns(stage)),
    )
    names = distinct_names([*ours, *(name.removeprefix(OTHER) for name in theirs)])[len(ours) :]
    return "".join(f", {quoted(stored)} AS {quoted(name)}" for stored, name in zip(theirs, names, strict=True))


def _in_parts(stage: Path, table: str) -> str:
    """`places` gives each row's part and its row there. A stage that was saved whole is its own only part."""
    parts = part_folders(stage)
    if table != "places":
        return _parquet(parts or [stage], table)
    whole = f'(SELECT 0 AS part, file_row_number AS "row", file_row_number FROM {_parquet([stage], "titles")})'
    return _parquet([stage], table) if parts else whole


def _snapshots(ledger: Ledger) -> pa.Table:
    rows = [
        {
            "snapshot": snapshot.number,
            "parent": snapshot.parent,
            "published": datetime.fromisoformat(snapshot.published),
            "job": snapshot.job,
            "state": ledger.state(snapshot),
            "report": json.dumps(snapshot.report, ensure_ascii=False),
        }
        for snapshot in ledger.snapshots.values()
    ]
    return pa.Table.from_pylist(rows, SNAPSHOTS)


def read_schema(name: str) -> str:
    return shipped_text(__package__, name)
