"""The files that a query names. Tables are read as every other input is, whatever their encoding or layout."""

import glob
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.catalog import other_columns
from warehouse.inputs import OTHER
from warehouse.reading.options import ReadOptions
from warehouse.sql.database import literal

logger = logging.getLogger(__name__)

_QUOTED = re.compile(rb"""'(?:[^']|'')*'|"(?:[^"]|"")*"|[\w\x80-\xff]+(?:\.\w+)+""")
_TABLE = re.compile(r"(?i)(.+\.(?:csv|tsv|txt|xlsx?)(?:\.gz)?)(?:#(.+))?")
_PLAIN_CALL = re.compile(rb"(?i)\bread_(csv|csv_auto|xlsx)\s*\(\s*$")
_BEFORE_TABLE = re.compile(rb"(?i)(\b(from|join|describe|summarize|pivot|unpivot)|,)\s*$")
_IDENTIFIER = re.compile(r"(?i)(id|sku|handle|code|[号码])$")
_NOT_A_NUMBER = r"(?i)^[+-]?(0\d|\d{12}|nan|inf)|[ex]"  # codes, which would lose their zeros or their last digits


def named_files(sql: str) -> list[Path]:
    """Return every file that the query could read by a name or a pattern in its text."""
    texts = [text for _, _, text in _names(sql)]
    texts += [match[1] for text in texts if (match := _TABLE.fullmatch(text))]
    return [path for text in texts for path in _matching(text)]


def with_files_read(sql: str, scratch: Path) -> str:
    """Read each table that the query names into `scratch`, and return the query with those copies in their place."""
    text = sql.encode()
    for number, (start, end, name) in enumerate(reversed(list(_names(sql)))):
        call = _PLAIN_CALL.search(text, 0, start) if re.match(rb"\s*\)", text[end:]) else None
        table = _TABLE.fullmatch(name)
        if table and (call or _is_table(text, start, end)) and (paths := _matching(table[1])):
            alias = re.sub(r"[*?\[\]]", "_", paths[0].name.partition(".")[0])
            copy = scratch / str(number) / f"{alias or 'file'}.parquet"
            copy.parent.mkdir()  # the copy keeps the file's name, which is its alias in the query
            pq.write_table(_read(paths, table[2]), copy)
            place = literal(glob.escape(str(copy))).encode()
            text = text[: call.start() if call else start] + (b"read_parquet(" if call else b"") + place + text[end:]
    return text.decode()


def _names(sql: str) -> Iterator[tuple[int, int, str]]:
    """Yield the place, in bytes, and the text of each string and each quoted or dotted name."""
    text, end = sql.encode(), 0
    for start, _ in duckdb.tokenize(sql):
        if start >= end and (match := _QUOTED.match(text, start)):
            name, end = match[0].decode(), match.end()
            yield start, end, name[1:-1].replace(name[0] * 2, name[0]) if name[0] in "'\"" else name


def _is_table(text: bytes, start: int, end: int) -> bool:
    """In `WHERE file IN ('a.csv', 'b.csv')` the names are only text. A table stands where a join could."""
    before = _BEFORE_TABLE.search(text, 0, start)
    if not before or re.search(rb"(?i)distinct\s+$", text[: before.start()]):
        return False
    if before[1] != b",":
        return True
    with suppress(duckdb.ParserException):
        return bool(duckdb.extract_statements((text[:start] + b"(a JOIN b USING (c))" + text[end:]).decode()))
    return False


def _matching(name: str) -> list[Path]:
    with suppress(OSError, ValueError, RuntimeError):  # any text of the query comes here
        path = Path(name).expanduser()
        if path.is_file():
            return [path]
        if "." in path.name or len(path.parts) > 1:
            return sorted(found for match in glob.glob(str(path), recursive=True) if (found := Path(match)).is_file())  # noqa: PTH207
    return []


def _read(paths: list[Path], sheet: str | None) -> pa.Table:
    from warehouse.reading.blocks import LAYOUT_REASONS  # most queries name no file
    from warehouse.reading.fields import Fields
    from warehouse.reading.sifting import split_by_file
    from warehouse.reading.table import read_table

    options, tables = ReadOptions(sheet=sheet), []
    for path in paths:
        read = read_table([path], Fields("table", (), {}, keeps_all_but=()), options)
        first, *others = split_by_file(read.rows)
        if others:
            logger.warning("Only %s is read. Name another sheet in the same way.", first["file"][0])
        if len(bad := read.rejects.filter(~pc.field("reason").isin(LAYOUT_REASONS))):
            logger.warning(
                "%s: %d rows are left out, first line %s: %s", path, len(bad), bad["line"][0], bad["reason"][0]
            )
        names = other_columns(first.column_names)
        tables.append(first.select([name for name in names if not others or first[name].null_count < len(first)]))
    options.check_used()
    rows = pa.concat_tables(tables, promote_options="default")
    return pa.table({name.removeprefix(OTHER): _typed(name, rows[name]) for name in rows.column_names})


def _typed(name: str, cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a column as the first type that holds all of it. Ids stay text, as they are in the warehouse."""
    if _IDENTIFIER.search(name) or cells.null_count == len(cells):
        return cells
    numbers = [] if pc.any(pc.match_substring_regex(cells, _NOT_A_NUMBER)).as_py() else [pa.int64(), pa.float64()]
    for kind in (*numbers, pa.bool_(), pa.date32(), pa.timestamp("us")):
        with suppress(pa.ArrowInvalid):
            return cells.cast(kind)
    return cells
