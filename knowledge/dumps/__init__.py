"""Reading knowledge files into entities: triples, mention lists, CCKS, wikiextractor and plain tables.

A file's rows become statements, which wait on disk in buckets by name. Each bucket is then gathered into entities
alone, so memory holds the entities and one bucket, in whatever order the file lists its rows.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import duckdb
import numpy as np
import pyarrow as pa

from knowledge.dumps.layouts import read_rows
from knowledge.entity import NAME_AND_SENSE
from knowledge.linking.entities import merge_entities
from knowledge.linking.kinds import infer_kinds
from warehouse.errors import InputError
from warehouse.inputs import ENTITIES, REJECTS, Sifted
from warehouse.progress import progress
from warehouse.reading.options import NO_OPTIONS, ReadOptions
from warehouse.reading.streams import report_damage
from warehouse.resources import shipped_text, shipped_toml

LONGEST_DESCRIPTION = 500  # characters
MAX_FILE_BYTES = 16 << 30
FILE_BYTES_PER_BUCKET = 12 << 20
MAX_BUCKETS = 200  # each is an open file


def read_knowledge(paths: Sequence[Path], options: ReadOptions = NO_OPTIONS) -> Sifted:
    """Return `ENTITIES`. Files are merged in order, as `merge_entities` would merge them over several refreshes."""
    entities, rejects = ENTITIES.empty_table(), [REJECTS.empty_table()]
    for path in paths:
        file = _read_file(Path(path), options)
        entities = merge_entities(entities, file.rows)
        rejects.append(file.rejects)
    return Sifted(entities, pa.concat_tables(rejects))


def _read_file(path: Path, options: ReadOptions) -> Sifted:
    with report_damage(path):
        size = path.stat().st_size
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_FILE_BYTES >> 30} GB. Keep the subjects that matter to the shop.")
    rejects, entities = [REJECTS.empty_table()], [ENTITIES.empty_table()]
    with ExitStack() as stack, duckdb.connect() as db:
        db.execute(_sql("plain"))
        db.register("roles", _roles())
        count = min(size // FILE_BYTES_PER_BUCKET + 1, MAX_BUCKETS)
        buckets = [stack.enter_context(TemporaryFile()) for _ in range(count)]
        with progress(f"Reading {path.name}") as bar:
            for batch in read_rows(path, options):
                rejects.append(batch.rejects)
                _spread(db, batch.rows, buckets)
                bar.update(len(batch.rows))
        with progress("Gathering entities", count, "parts") as bar:
            for bucket in buckets:
                if statements := list(_read_back(bucket)):
                    entities.append(_gather(db, pa.concat_tables(statements), path))
                bar.update()
    return Sifted(pa.concat_tables(entities), pa.concat_tables(rejects))


def _spread(db: duckdb.DuckDBPyConnection, rows: pa.Table, buckets: Sequence[IO[bytes]]) -> None:
    db.register("batch", rows)
    settings = {"name_and_sense": NAME_AND_SENSE, "longest": LONGEST_DESCRIPTION, "buckets": len(buckets)}
    statements = db.sql(_sql("statements"), params=settings).to_arrow_table()
    edges = np.searchsorted(statements["bucket"].to_numpy(), np.arange(len(buckets) + 1))
    for bucket, first, last in zip(buckets, edges, edges[1:], strict=False):
        with pa.ipc.new_stream(bucket, statements.schema) as stream:
            stream.write_table(statements.slice(first, last - first))


def _read_back(bucket: IO[bytes]) -> Iterator[pa.Table]:
    size = bucket.tell()
    bucket.seek(0)
    contents = pa.BufferReader(bucket.read())
    while contents.tell() < size:
        yield pa.ipc.open_stream(contents).read_all()


def _gather(db: duckdb.DuckDBPyConnection, statements: pa.Table, path: Path) -> pa.Table:
    db.register("statements", statements)
    found = db.sql(_sql("entities"), params={"longest": LONGEST_DESCRIPTION}).to_arrow_table()
    columns = {name: found[name].combine_chunks() for name in found.column_names}
    columns["kind"] = infer_kinds(columns["stated_kind"], columns["sense"], columns["description"], columns["hints"])
    columns |= {"builtin": pa.repeat(False, len(found)), "file": pa.repeat(str(path), len(found))}
    return pa.table(columns).select(ENTITIES.names).cast(ENTITIES)


def _roles() -> pa.Table:
    roles = shipped_toml("knowledge.dumps", "predicates.toml")
    role_of = {predicate: role for role in roles for predicate in roles[role].lower().split()}
    return pa.table({"predicate": list(role_of), "role": list(role_of.values())})


def _sql(name: str) -> str:
    return shipped_text(__package__, f"{name}.sql")
