"""A snapshot, its history and the run log as a DuckDB database in memory, whose views read their files in place."""

import glob
import json
import re
import tempfile
import tomllib
import uuid
from collections.abc import Callable
from datetime import datetime
from importlib.resources import files
from pathlib import Path

import duckdb
import pyarrow as pa
from duckdb.func import PythonUDFType
from duckdb.sqltypes import VARCHAR

from warehouse.changes import CHANGES
from warehouse.runs import finished_runs
from warehouse.snapshots import Ledger, Store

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
    folders = {stage: [store.root / folder] for stage, folder in ledger.find().stages.items()}
    folders["runs"] = finished_runs(store.runs)
    stored = re.compile(r"stored\.([a-z0-9_]+)\.([a-z0-9_]+)")
    connection.execute(stored.sub(lambda name: _parquet(folders[name[1]], name[2]), _read("tables.sql")))

    connection.from_arrow(decisions).create("decisions")
    connection.from_arrow(_snapshots(ledger)).create("snapshots")
    kept = [snapshot.stages for snapshot in ledger.snapshots.values() if snapshot.kept]
    if changes := [store.root / stages["changes"] for stages in kept if "changes" in stages]:
        connection.execute(
            f"CREATE VIEW changes AS SELECT * EXCLUDE (file_row_number) FROM {_parquet(changes, 'changes')}"
        )
    else:
        connection.from_arrow(CHANGES.empty_table()).create("changes")
    connection.execute(_read("views.sql"))
    return connection


def add_comments(connection: Connection) -> None:
    comments = tomllib.loads(_read("comments.toml"))
    views = _names(connection, "view")
    for name, comment in comments["tables"].items():
        statements = [f"COMMENT ON {'VIEW' if name in views else 'TABLE'} {name} IS {literal(comment)}"]
        for column, text in comments["columns"][name].items():
            statements.append(f'COMMENT ON COLUMN {name}."{column}" IS {literal(text)}')
        connection.execute(";".join(statements))


def save_database(connection: Connection, path: Path, on_table: Callable[[], object]) -> None:
    """Write everything to one file that needs no other, in a format that DuckDB 1.0 opens."""
    views = _read("views.sql")
    tables = sorted({*_names(connection, "view"), *_names(connection, "table")} - set(re.findall(r"VIEW (\w+)", views)))
    connection.execute(f"ATTACH {literal(str(path))} AS saved (STORAGE_VERSION 'v1.0.0')")
    for name in tables:
        connection.execute(f"CREATE TABLE saved.{name} AS FROM {name}")
        on_table()
    connection.execute(f"USE saved; {views}")
    add_comments(connection)
    connection.execute("CHECKPOINT saved; USE memory; DETACH saved")  # detaching alone would hide a full disk


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _names(connection: Connection, kind: str) -> set[str]:
    listed = f"SELECT {kind}_name FROM duckdb_{kind}s() WHERE database_name = current_database() AND NOT internal"
    return {name for (name,) in connection.sql(listed).fetchall()}


def _parquet(folders: list[Path], table: str) -> str:
    paths = ", ".join(literal(glob.escape(f"{folder}/{table}.parquet")) for folder in folders)
    return f"read_parquet([{paths}], file_row_number = true, hive_partitioning = false)"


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


def _read(name: str) -> str:
    return (files("warehouse") / name).read_text("utf-8")
