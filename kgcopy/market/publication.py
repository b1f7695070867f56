"""Products to publish, as a file: a workbook, a CSV, JSON, or one HTML page with no script."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgcopy.market.request import FileOptions
from recall.search.matches import Match
from warehouse.errors import InputError
from warehouse.resources import shipped_toml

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
    own_columns: pa.Table = field(default_factory=lambda: pa.table({}))  # the user's, which may hold cost prices

    def page(self, options: FileOptions) -> str:
        from jinja2 import Environment, PackageLoader, StrictUndefined

        templates = Environment(
            loader=PackageLoader("kgcopy", "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        is_english, words = options.language == "en", _words()
        templates.globals.update(
            vars(options),
            t=lambda key, *values: words["page"][key][is_english].format(*values),
            named=lambda value: value if is_english else words["values"].get(value, value),
            told=lambda record, name: record[name] if is_english else record.get(f"{name}_zh", record[name]),
        )
        return templates.get_template(self.template).render(self.document)

    def tables(self, language: str | None) -> dict[str, pa.Table]:
        if language == "zh":
            tables = {_words()["names"][name]: _in_chinese(table) for name, table in self.sheets.items()}
        else:
            tables = {
                name: table.drop_columns([column for column in table.column_names if column.endswith("_zh")])
                for name, table in self.sheets.items()
            }
        first = next(iter(tables))
        for name, column in zip(self.own_columns.column_names, self.own_columns.columns, strict=True):
            tables[first] = tables[first].append_column(name, column)
        return tables


def _words() -> dict[str, Any]:
    return shipped_toml(__package__, "headings.toml")


def _in_chinese(table: pa.Table) -> pa.Table:
    """A column `X_zh` stands in for `X`."""
    words, columns = _words(), table.to_pydict()
    for name in {"status", "change", "action"} & columns.keys():
        columns[name] = [words["values"].get(value, value) for value in columns[name]]
    shown = [name for name in columns if name != "code" and not name.endswith("_zh")]
    return pa.table({words["names"].get(name, name): columns.get(f"{name}_zh", columns[name]) for name in shown})


def publisher(path: Path, options: FileOptions) -> Callable[[Publication], None]:
    """Return what writes to `path`, so that a bad path is refused before the long work."""
    from warehouse.export import export_sheets, export_table, write_whole

    def write_text(text: str) -> None:
        def write(draft: Path) -> None:
            draft.write_bytes(f"{text}\n".encode())

        write_whole(path, write)

    writers: dict[str, Callable[[Publication], None]] = {
        ".xlsx": lambda it: export_sheets(it.tables(options.language), path),
        ".csv": lambda it: export_table(next(iter(it.tables(options.language).values())), path),
        ".json": lambda it: write_text(json.dumps(it.document, ensure_ascii=False, indent=1)),
        ".html": lambda it: write_text(it.page(options)),
    }
    if path.suffix.lower() not in writers or path.is_dir():
        raise InputError(f"Cannot write to {path}. Name a file that ends in {', '.join(writers)}.")
    return writers[path.suffix.lower()]


def product_row(match: Match, highlights: Mapping[str, Highlight], **more: Any) -> dict[str, Any]:
    """Return a product as it is published. If any product has a highlight, every row has the columns for one."""
    row = {name: getattr(match, name) for name in ("rank", "id", "title", "price")}
    row |= {"link": web_address(match.url), "reason": match.because, "status": match.status} | more
    row["image"] = web_address(match.image)
    if highlights:
        highlight = highlights.get(match.id)
        written = (highlight.copy, highlight.machine_written, highlight.run_id) if highlight else (None, None, None)
        row.update(zip(HIGHLIGHT_COLUMNS, written, strict=True))
    return row


def web_address(url: str | None) -> str | None:
    address = re.sub("^//", "https://", url or "")  # Taobao's pages leave the scheme out
    return address if _WEB_ADDRESS.fullmatch(address) else None


def records_table(records: Sequence[object], kind: type) -> pa.Table:
    return pa.table({it.name: [getattr(record, it.name) for record in records] for it in fields(kind)})
