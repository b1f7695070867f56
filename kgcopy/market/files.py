"""The market as a file: a workbook, a CSV of its shelves, JSON, or one HTML page that needs nothing else."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import pyarrow as pa
from jinja2 import Environment, PackageLoader, StrictUndefined

from kgcopy.market.changes import Change
from kgcopy.market.stocking import Gap, MarketShelf, Overlap
from kgcopy.market.weekly import TagMarket
from recall.curation import APPROVED
from recall.curator import Notice
from recall.recaller import Match
from warehouse.errors import InputError
from warehouse.export import export_sheets, export_table, write_whole

COLUMNS = ["tag", "rank", "id", "title", "price", "link", "reason", "status"]
HIGHLIGHT_COLUMNS = ["highlight", "machine_written", "run_id"]

_WEB_ADDRESS = re.compile(r"https?://[^\s/\\\x00-\x1f][^\x00-\x1f]*", re.IGNORECASE | re.ASCII)


def market_writer(path: Path) -> Callable[[TagMarket], None]:
    """Return what writes a market to `path`, so that a bad path is refused before the shelves are filled."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None or path.is_dir():
        raise InputError(f"Cannot write a market to {path}. Name a file that ends in {', '.join(_WRITERS)}.")
    return lambda market: write(market, path)


def market_rows(market: TagMarket) -> list[dict[str, Any]]:
    """Return one row for each product on each shelf."""
    return [row for shelf in _document(market)["shelves"] for row in shelf["products"]]


def market_page(market: TagMarket) -> str:
    templates = Environment(
        loader=PackageLoader("kgcopy.market", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("page.html").render(_document(market))


def _document(market: TagMarket) -> dict[str, Any]:
    has_copy = any(shelf.highlights for shelf in market.shelves)
    shelves = [
        {name: getattr(shelf, name) for name in ("tag", "status", "theme", "rising", "examples")}
        | {"products": [_row(shelf, match, has_copy) for match in shelf.matches]}
        for shelf in market.shelves
    ]
    notes = {name: list(map(asdict, getattr(market, name))) for name in ("changes", "gaps", "overlaps", "notices")}
    return {"snapshot": market.snapshot, "since": market.since, "shelves": shelves, **notes}


def _row(shelf: MarketShelf, match: Match, has_copy: bool) -> dict[str, Any]:
    address = re.sub("^//", "https://", match.url or "")  # Taobao's pages leave the scheme out
    link = address if _WEB_ADDRESS.fullmatch(address) else None
    status = match.status if shelf.status == APPROVED else shelf.status
    values = (match.tag, match.rank, match.id, match.title, match.price, link, match.because, status)
    row = dict(zip(COLUMNS, values, strict=True))
    if has_copy:
        highlight = shelf.highlights.get(match.id)
        written = (highlight.copy, highlight.machine_written, highlight.run_id) if highlight else (None, None, None)
        row.update(zip(HIGHLIGHT_COLUMNS, written, strict=True))
    return row


def _shelves_table(market: TagMarket) -> pa.Table:
    rows = market_rows(market)
    return pa.table({name: [row[name] for row in rows] for name in (rows[0] if rows else COLUMNS)})


def _records_table(records: Sequence[object], kind: type) -> pa.Table:
    return pa.table({field.name: [getattr(record, field.name) for record in records] for field in fields(kind)})


def _write_workbook(market: TagMarket, path: Path) -> None:
    sheets = {
        "shelves": _shelves_table(market),
        "changes": _records_table(market.changes, Change),
        "sourcing gaps": _records_table(market.gaps, Gap),
        "overlaps": _records_table(market.overlaps, Overlap),
        "notices": _records_table(market.notices, Notice),
    }
    export_sheets(sheets, path)


def _write_text(text: str, path: Path) -> None:
    def write(draft: Path) -> None:
        draft.write_bytes(f"{text}\n".encode())

    write_whole(path, write)


_WRITERS: dict[str, Callable[[TagMarket, Path], None]] = {
    ".xlsx": _write_workbook,
    ".csv": lambda market, path: export_table(_shelves_table(market), path),
    ".json": lambda market, path: _write_text(json.dumps(_document(market), ensure_ascii=False, indent=1), path),
    ".html": lambda market, path: _write_text(market_page(market), path),
}
