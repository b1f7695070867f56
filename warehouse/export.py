"""Write tables to files. In a spreadsheet, text stays text: no id is rounded and no cell runs as a formula."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from warehouse.errors import InputError
from warehouse.plain import distinct_names, plain, rows_of
from warehouse.store.atomic import replacing
from warehouse.store.snapshots import holds_state

Stream: TypeAlias = pa.RecordBatchReader

ROWS_AT_ONCE = 10_000
MAX_SHEET_ROWS = 1_048_575
MAX_CELL_CHARACTERS = 32_767
_EXACT_BELOW = 10**15  # Excel keeps 15 digits
_SHOWN_BELOW = 10**11  # and shows longer numbers as 1.2E+11
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_MONTH = r"(jan|feb|mar(ch)?|apr(il)?|may|june?|july?|aug|sept?|oct|nov|dec)"
_CONVERTED = re.compile(  # what a spreadsheet would turn into a number, a date or a truth value, and show otherwise
    r"(?i)\d{12,}|0\d+|\d+\.\d*0|[\d.]+e[+-]?\d+|\d+(,\d+)+|\d{1,4}([-/:]\d{1,2}){1,2}|true|false"
    rf"|{_MONTH}[-/ ]?\d{{1,4}}|\d{{1,2}}[-/ ]?{_MONTH}([-/ ]?\d{{2,4}})?"
)


def export_table(table: pa.Table | Stream, path: Path) -> None:
    """Write `table` in the format that the suffix names. The file is replaced whole or not at all."""
    check_export_path(path)
    save_table(table, path)


def save_table(table: pa.Table | Stream, path: Path) -> None:
    """`export_table` for a file that the workspace itself keeps."""
    stream = table.to_reader(ROWS_AT_ONCE) if isinstance(table, pa.Table) else table
    _replace(path, lambda draft: _WRITERS[path.suffix.lower()](stream, draft))


def export_sheets(sheets: Mapping[str, pa.Table], path: Path) -> None:
    """Write several tables to one xlsx workbook. Names that Excel would refuse are adjusted."""
    check_export_path(path)
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path} cannot hold several sheets. End its name in .xlsx.")
    _check_fits(max(map(len, sheets.values()), default=0))
    streams = {name: table.to_reader(ROWS_AT_ONCE) for name, table in sheets.items()}
    _replace(path, lambda draft: _write_workbook(streams, draft))


def check_export_path(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that no table can be written to, or one of the `inputs`, before a command's long work."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"Cannot tell what format to write {path} in. End its name in {', '.join(_WRITERS)}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is also an input, and would be lost. Name another file with --out.")
    _check_not_stored(path.resolve())


def _check_not_stored(target: Path) -> None:
    if any(holds_state(place) for place in (target, *target.parents)):
        raise InputError(f"{target} is among a workspace's own files. Name a file elsewhere.")


def write_whole(path: Path, write: Callable[[Path], None]) -> None:
    """Have `write` fill a draft, which then replaces `path`."""
    _check_not_stored(path.resolve())
    _replace(path, write)


def _replace(path: Path, write: Callable[[Path], None]) -> None:
    target = path.resolve()  # write through a link
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as draft:
            draft.touch()
            if target.exists():  # a private file stays private
                draft.chmod(target.stat().st_mode | 0o200)
            write(draft)
    except (OSError, FileCreateError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot write {path}: {cause}. Close it if it is open, or choose another place.") from error


def _cell(value: Any) -> Any:
    """Return a value as one spreadsheet cell can hold it."""
    if isinstance(value, date):
        return value
    value = plain(value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "、".join(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return str(value) if isinstance(value, int) and abs(value) >= _EXACT_BELOW else value


def _csv_cell(value: Any) -> Any:
    value = _cell(value)
    if isinstance(value, int) and value >= _SHOWN_BELOW:
        value = str(value)
    if not isinstance(value, str):
        return value
    if _FORMULA.match(value):
        return f"'{value}"
    return f"{value}\t" if _CONVERTED.fullmatch(value) else value  # Excel leaves a cell with a tab as text


def _write_csv(table: Stream, path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # All text is quoted, or Excel would start a new cell at a `;` where that is the list separator.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_csv_cell, table.schema.names))
        writer.writerows(map(_csv_cell, row) for row in rows_of(table))


def _json_records(table: Stream) -> Iterator[str]:
    names = distinct_names(table.schema.names)
    return (json.dumps(dict(zip(names, map(plain, row), strict=True)), ensure_ascii=False) for row in rows_of(table))


def _write_json(table: Stream, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("[")
        file.writelines(f"{',' if at else ''}\n{record}" for at, record in enumerate(_json_records(table)))
        file.write("\n]\n")


def _write_json_lines(table: Stream, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{record}\n" for record in _json_records(table))


def _write_parquet(table: Stream, path: Path) -> None:
    names = distinct_names(table.schema.names)
    with pq.ParquetWriter(path, table.schema.empty_table().rename_columns(names).schema, compression="zstd") as file:
        for batch in table:
            file.write_batch(batch.rename_columns(names))


def _write_one_sheet(table: Stream, path: Path) -> None:
    """The rows wait on disk, so that too many are refused before the slow part, and memory stays flat."""
    with TemporaryFile(dir=path.parent) as spool:
        with pa.ipc.new_stream(spool, table.schema) as writer:
            count = 0
            for batch in table:
                _check_fits(count := count + len(batch))
                writer.write_batch(batch)
        spool.seek(0)
        _write_workbook({"Sheet1": pa.ipc.open_stream(spool)}, path)


def _check_fits(rows: int) -> None:
    if rows > MAX_SHEET_ROWS:
        raise InputError(f"A sheet holds {MAX_SHEET_ROWS:,} rows at most. Write .csv or .parquet instead.")


def _write_workbook(sheets: Mapping[str, Stream], path: Path) -> None:
    names = distinct_names([re.sub(r"[\[\]:*?/\\]", "_", name)[:27].strip("'") or "Sheet" for name in sheets])
    with xlsxwriter.Workbook(path, {"constant_memory": True, "remove_timezone": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same tables give the same bytes
        for name, table in zip(names, sheets.values(), strict=True):
            _write_sheet(book, name, table)


def _write_sheet(book: xlsxwriter.Workbook, name: str, table: Stream) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    text, day, moment = (book.add_format({"num_format": code}) for code in ("@", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
    sheet.freeze_panes(1, 0)
    rows = rows_of(table)
    first_rows = list(islice(rows, 100))
    for at, header in enumerate(table.schema.names):
        shown = [header, *(str(_cell(row[at])) for row in first_rows)]
        width = max(len(cell.encode("gb18030")) for cell in shown)  # a Chinese character is two columns wide
        sheet.set_column(at, at, min(width + 2, 60))
        sheet.write_string(0, at, header, bold)
    for line, row in enumerate(chain(first_rows, rows), 1):
        for at, value in enumerate(map(_cell, row)):
            if isinstance(value, str):
                if len(value) > MAX_CELL_CHARACTERS:
                    raise InputError(
                        f"Row {line} has {len(value):,} characters in {table.schema.names[at]}, and an Excel cell "
                        f"holds {MAX_CELL_CHARACTERS:,}. Write .jsonl or .parquet instead."
                    )
                sheet.write_string(line, at, value, text)
            elif isinstance(value, date):
                sheet.write_datetime(line, at, value, moment if isinstance(value, datetime) else day)
            elif value is not None:
                sheet.write(line, at, value)


_WRITERS: dict[str, Callable[[Stream, Path], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_one_sheet,
    ".json": _write_json,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
