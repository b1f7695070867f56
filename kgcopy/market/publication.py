"""Products to publish, as a file: a workbook, a CSV, JSON, or one HTML page that needs nothing else."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pyarrow as pa

from recall.search.matches import Match
from warehouse.errors import InputError

HIGHLIGHT_COLUMNS = ["highlight", "machine_written", "run_id"]

_WEB_ADDRESS = re.compile(r"https?://[^\s/\\\x00-\x1f][^\x00-\x1f]*", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Highlight:
    copy: str
    run_id: str
    machine_written: bool = True


@dataclass(frozen=True)
class Publication:
    document: dict[str, Any]  # the JSON, and what the template is given
    sheets: dict[str, pa.Table]  # the first has the products, and is the CSV
    template: str  # a path within the package

    def page(self) -> str:
        from jinja2 import Environment, PackageLoader, StrictUndefined

        templates = Environment(
            loader=PackageLoader("kgcopy", "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        return templates.get_template(self.template).render(self.document)


def publisher(path: Path) -> Callable[[Publication], None]:
    """Return what writes to `path`, so that a bad path is refused before the long work."""
    from warehouse.export import export_sheets, export_table, write_whole

    def write_text(text: str) -> None:
        def write(draft: Path) -> None:
            draft.write_bytes(f"{text}\n".encode())

        write_whole(path, write)

    writers: dict[str, Callable[[Publication], None]] = {
        ".xlsx": lambda it: export_sheets(it.sheets, path),
        ".csv": lambda it: export_table(next(iter(it.sheets.values())), path),
        ".json": lambda it: write_text(json.dumps(it.document, ensure_ascii=False, indent=1)),
        ".html": lambda it: write_text(it.page()),
    }
    if path.suffix.lower() not in writers or path.is_dir():
        raise InputError(f"Cannot write to {path}. Name a file that ends in {', '.join(writers)}.")
    return writers[path.suffix.lower()]


def product_row(match: Match, highlights: Mapping[str, Highlight], **more: Any) -> dict[str, Any]:
    """Return a product as it is published. If any product has a highlight, every row has the columns for one."""
    address = re.sub("^//", "https://", match.url or "")  # Taobao's pages leave the scheme out
    row = {name: getattr(match, name) for name in ("rank", "id", "title", "price")}
    row |= {"link": address if _WEB_ADDRESS.fullmatch(address) else None, "reason": match.because}
    row |= {"status": match.status} | more
    if highlights:
        highlight = highlights.get(match.id)
        written = (highlight.copy, highlight.machine_written, highlight.run_id) if highlight else (None, None, None)
        row.update(zip(HIGHLIGHT_COLUMNS, written, strict=True))
    return row


def rows_table(rows: list[dict[str, Any]], columns: list[str]) -> pa.Table:
    """`columns` head a table that has no rows."""
    return pa.table({name: [row[name] for row in rows] for name in (rows[0] if rows else columns)})


def records_table(records: Sequence[object], kind: type) -> pa.Table:
    return pa.table({field.name: [getattr(record, field.name) for record in records] for field in fields(kind)})
