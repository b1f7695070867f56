"""Running a user's query, which may read anything and change nothing."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import duckdb
import pyarrow as pa
from duckdb import StatementType

from warehouse.errors import InputError
from warehouse.sql.database import Connection, add_comments
from warehouse.sql.user_files import with_files_read

T = TypeVar("T")

ROWS_AT_ONCE = 10_000
READ_ONLY = "kgcopy sql is read-only, and runs one query at a time. To save a result, use --out FILE."

_EXPLAIN = re.compile(r"^\s*explain(\s+analy[sz]e)?\s", re.IGNORECASE)
_ASKS_ABOUT_TABLES = re.compile(r"duckdb_|information_schema|pg_|\b(describe|show)\b", re.IGNORECASE)


@contextmanager
def run_query(connection: Connection, sql: str) -> Iterator[pa.RecordBatchReader]:
    """Yield the result as a stream. A query that fails, at once or part of the way through, is an `InputError`."""
    with TemporaryDirectory(prefix="kgcopy-") as scratch, ThreadPoolExecutor(1) as thread:
        sql = with_files_read(sql, Path(scratch))

        def wait_for(work: Callable[[], T]) -> T:
            """A stream does not notice Ctrl-C while it works, so it works in another thread."""
            task = thread.submit(work)
            try:
                return task.result()
            except (OSError, duckdb.Error, pa.ArrowException) as error:  # Arrow passes DuckDB's errors on as OSError
                raise InputError(str(error)) from error
            finally:
                while not task.done():
                    connection.interrupt()
                    wait([task], timeout=0.1)

        with wait_for(lambda: _start(connection, sql)) as result:
            batches = iter(lambda: wait_for(lambda: next(result, None)), None)
            yield pa.RecordBatchReader.from_batches(result.schema, batches)


def _start(connection: Connection, sql: str) -> pa.RecordBatchReader:
    _check_read_only(connection, _EXPLAIN.sub("", sql))
    if _ASKS_ABOUT_TABLES.search(sql):  # comments take longer to add than most queries take to run
        add_comments(connection)
    return connection.sql(sql).to_arrow_reader(ROWS_AT_ONCE)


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
