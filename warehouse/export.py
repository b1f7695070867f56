"""Write tables to files. In a spreadsheet, text stays text: no id is rounded and no cell runs as a formula."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from warehouse.atomic import replacing
from warehouse.errors import InputError

MAX_SHEET_ROWS = 1_048_575
MAX_CELL_CHARACTERS = 32_767
_EXACT_BELOW = 10**15  # Excel keeps 15 digits
_SHOWN_BELOW = 10**11  # and shows longer numbers as 1.2E+11
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_CONVERTED = re.compile(r"\d{12,}|0\d+|\d+\.\d*0|[\d.]+[eE][+-]?\d+|\d{1,4}([-/:]\d{1,2}){1,2}")


def export_table(table: pa.Table, path: Path) -> None:
    """Write `table` in the format that the suffix names. The file is replaced whole or not at all."""
    check_export_path(path)
    write_whole(path, lambda draft: _WRITERS[path.suffix.lower()](table, draft))


def export_sheets(sheets: Mapping[str, pa.Table], path: Path) -> None:
    """Write several tables to one xlsx workbook. Names that Excel would refuse are adjusted."""
    check_export_path(path)
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path} cannot hold several sheets. End its name in .xlsx.")
    write_whole(path, lambda draft: _write_workbook(sheets, draft))


def check_export_path(path: Path) -> None:
    """Refuse a path that no table can be written to, so that a command can fail before its long work."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"Cannot tell what format to write {path} in. End its name in {', '.join(_WRITERS)}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")


def write_whole(path: Path, write: Callable[[Path], None]) -> None:
    """Have `write` fill a draft, which then replaces `path`."""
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


def _rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    for batch in table.to_batches(max_chunksize=10_000):
        yield from zip(*(_values(column) for column in batch.columns), strict=True)


def _values(column: pa.Array) -> list[Any]:
    if column.type == pa.float32():  # 0.1, not 0.10000000149
        column = column.cast(pa.string()).cast(pa.float64())
    return column.to_pylist()


def _plain(value: Any) -> Any:
    """Return a value as JSON can hold it."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            if value == value.to_integral_value():
                return int(value)
            return float(value) if Decimal(str(float(value))) == value else str(value)
        case date():
            return value.isoformat()
        case dict():
            return {key: _plain(inner) for key, inner in value.items()}
        case list() | tuple():
            return [_plain(inner) for inner in value]
        case bytes():
            return value.hex()
    return str(value)


def _cell(value: Any) -> Any:
    """Return a value as one spreadsheet cell can hold it."""
    if isinstance(value, date):
        return value
    value = _plain(value)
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


def _write_csv(table: pa.Table, path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # All text is quoted, or Excel would start a new cell at a `;` where that is the list separator.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_csv_cell, table.column_names))
        writer.writerows(map(_csv_cell, row) for row in _rows(table))


def _json_records(table: pa.Table) -> Iterator[str]:
    names = _distinct_names(table.column_names)
    return (json.dumps(dict(zip(names, map(_plain, row), strict=True)), ensure_ascii=False) for row in _rows(table))


def _write_json(table: pa.Table, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("[")
        file.writelines(f"{',' if at else ''}\n{record}" for at, record in enumerate(_json_records(table)))
        file.write("\n]\n")


def _write_json_lines(table: pa.Table, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{record}\n" for record in _json_records(table))


def _write_parquet(table: pa.Table, path: Path) -> None:
    pq.write_table(table.rename_columns(_distinct_names(table.column_names)), path, compression="zstd")


def _write_workbook(sheets: Mapping[str, pa.Table], path: Path) -> None:
    if (longest := max(map(len, sheets.values()), default=0)) > MAX_SHEET_ROWS:
        raise InputError(f"A sheet holds {MAX_SHEET_ROWS:,} rows, not {longest:,}. Write .csv or .parquet instead.")
    names = _distinct_names([re.sub(r"[\[\]:*?/\\]", "_", name)[:27].strip("'") or "Sheet" for name in sheets])
    with xlsxwriter.Workbook(path, {"constant_memory": True, "remove_timezone": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same tables give the same bytes
        for name, table in zip(names, sheets.values(), strict=True):
            _write_sheet(book, name, table)


def _write_sheet(book: xlsxwriter.Workbook, name: str, table: pa.Table) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    text, day, moment = (book.add_format({"num_format": code}) for code in ("@", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
    sheet.freeze_panes(1, 0)
    for at, header in enumerate(table.column_names):
        shown = [header, *(str(_cell(value)) for value in _values(table[at][:100]))]
        width = max(len(cell.encode("gb18030")) for cell in shown)  # a Chinese character is two columns wide
        sheet.set_column(at, at, min(width + 2, 60))
        sheet.write_string(0, at, header, bold)
    for line, row in enumerate(_rows(table), 1):
        for at, value in enumerate(map(_cell, row)):
            if isinstance(value, str):
                if len(value) > MAX_CELL_CHARACTERS:
                    raise InputError(
                        f"Row {line} has {len(value):,} characters in {table.column_names[at]}, and an Excel cell "
                        f"holds {MAX_CELL_CHARACTERS:,}. Write .jsonl or .parquet instead."
                    )
                sheet.write_string(line, at, value, text)
            elif isinstance(value, date):
                sheet.write_datetime(line, at, value, moment if isinstance(value, datetime) else day)
            elif value is not None:
                sheet.write(line, at, value)


def _distinct_names(names: list[str]) -> list[str]:
    """Number the repeats among `names`, as a join's columns often need."""
    distinct: dict[str, str] = {}
    for name in names:
        candidate, number = name, 1
        while candidate.casefold() in distinct:
            number += 1
            candidate = f"{name}_{number}"
        distinct[candidate.casefold()] = candidate
    return list(distinct.values())


_WRITERS: dict[str, Callable[[pa.Table, Path], None]] = {
    ".csv": _write_csv,
    ".xlsx": lambda table, path: _write_workbook({"Sheet1": table}, path),
    ".json": _write_json,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
