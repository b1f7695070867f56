"""Running a user's query, which may read anything and change nothing."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa
from duckdb import StatementType

from warehouse.database import Connection, add_comments
from warehouse.errors import InputError

ROWS_AT_ONCE = 10_000
READ_ONLY = "kgcopy sql is read-only, and runs one query at a time. To save a result, use --out FILE."

_EXPLAIN = re.compile(r"^\s*explain(\s+analy[sz]e)?\s", re.IGNORECASE)
_ASKS_ABOUT_TABLES = re.compile(r"duckdb_|information_schema|pg_|\bdesc(ribe)?\s+[\w\"]|\bshow\b", re.IGNORECASE)


@contextmanager
def run_query(connection: Connection, sql: str) -> Iterator[pa.RecordBatchReader]:
    """Yield the result as a stream. A query that fails, at once or part of the way through, is an `InputError`."""
    try:
        _check_read_only(connection, _EXPLAIN.sub("", sql))
        if _ASKS_ABOUT_TABLES.search(sql):  # comments take longer to add than most queries take to run
            add_comments(connection)
        result = connection.sql(sql).to_arrow_reader(ROWS_AT_ONCE)
    except (duckdb.Error, pa.ArrowException) as error:
        raise InputError(str(error)) from error
    with result:
        yield pa.RecordBatchReader.from_batches(result.schema, _batches(result))


def _batches(result: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    try:
        yield from result
    except (OSError, duckdb.Error, pa.ArrowException) as error:  # Arrow passes DuckDB's errors on as OSError
        raise InputError(str(error)) from error


def _check_read_only(connection: Connection, sql: str) -> None:
    """A statement's type is not enough: a SELECT may hold a COPY, and a PIVOT is several statements.

    DuckDB allows nothing that writes inside a subquery, so the query is tried as one.
    """
    statements = connection.extract_statements(sql)
    if len(statements) != 1 or statements[0].type not in (StatementType.SELECT, StatementType.MULTI):
        raise InputError(READ_ONLY)
    text = bytearray(sql.encode())
    for start, _ in duckdb.tokenize(sql):
        if text[start] == ord(";"):
            text[start] = ord(" ")
    try:
        connection.execute(f"DESCRIBE FROM (\n{text.decode()}\n)").fetchall()
    except duckdb.Error as error:
        if isinstance(error, duckdb.ParserException) or "must be at the top level" in str(error):
            raise InputError(READ_ONLY) from error
        raise
