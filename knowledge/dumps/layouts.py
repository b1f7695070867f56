"""Recognising how a knowledge file is laid out, and streaming its rows."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import mean, median

import pyarrow as pa
import pyarrow.compute as pc

from knowledge.entity import split_sense
from warehouse.inputs import Sifted
from warehouse.reading.blocks import Block
from warehouse.reading.columns import HEADER_ROWS
from warehouse.reading.fields import Fields, Rows, fold_header
from warehouse.reading.options import ReadOptions
from warehouse.reading.streams import HEAD_BYTES, file_format, line_batches, open_text
from warehouse.reading.table import found_fields, read_batches, sift_blocks
from warehouse.resources import shipped_toml

logger = logging.getLogger(__name__)

TRIPLES = ("name", "predicate", "value")
DESCRIPTIONS = ("name", "description")
CCKS = ("name", "facts")
MENTIONS = ("aliases", "name")
LAYOUTS: tuple[tuple[str, ...], ...] = (TRIPLES, DESCRIPTIONS, CCKS, MENTIONS)
STRUCTURE = {"parent", "canonical", "uses", "points"}

_QUOTED = r'"(?:[^"\t]|"")*"'
_PROSE = re.compile(r"[，。；,;的]|一[种个款类家]|品牌$|.{13}")


def read_rows(path: Path, options: ReadOptions) -> Iterator[Sifted]:
    """Stream a file's rows, with a column for each field in fields.toml."""
    fields = Fields.load(__package__, "fields.toml")
    named = found_fields(path, fields, options)
    layout = next((layout for layout in LAYOUTS if named.issuperset(layout)), None)
    if layout in (None, MENTIONS) and "name" in named and named & STRUCTURE:
        layout = DESCRIPTIONS
    head = _head(path, options)
    if layout != TRIPLES and _are_comma_triples(head, fields):
        logger.info("%s has no header, and is read as triples", path)
        positions = {field: at for at, field in enumerate(TRIPLES)}
        unnamed = replace(fields, names=dict.fromkeys(fields.names, ()), guess=lambda rows: positions)
        return read_batches(path, replace(unnamed, required=_required(TRIPLES)), options)
    # With no header, tabs mean a raw dump: its quotes are text, and a row that says 名称 is no header.
    if layout is None and (layout := _guess_layout([line.rstrip().split("\t") for line in head], fields)):
        logger.info("%s (no header): columns are %s", path, ", ".join(layout))
        return sift_blocks(path, _tabbed_blocks(path, layout, options), replace(fields, required=_required(layout)))
    if named == {"predicate", "value"}:  # a lone CCKS record, taken for an envelope around its facts
        layout = CCKS
    if layout == DESCRIPTIONS and named & {"aliases", "facts", *STRUCTURE}:  # a row may then do without a description
        return read_batches(path, fields, options)
    return read_batches(path, replace(fields, required=_required(layout or DESCRIPTIONS)), options)


def _required(layout: tuple[str, ...]) -> tuple[str, ...]:
    return layout[:-1] if layout in (TRIPLES, CCKS) else layout  # real dumps are full of empty values


def _are_comma_triples(head: list[str], fields: Fields) -> bool:
    """A piece cut from OwnThink's CSV has no header, but its second column is full of the usual predicates."""
    rows = [re.split("[,;]", line, maxsplit=2) for line in head]
    usual = " ".join(shipped_toml("knowledge.dumps", "predicates.toml").values()).split()
    if any(_names_columns(row, fields) for row in rows[:HEADER_ROWS]):
        return False
    return _guess_layout(rows, fields) == TRIPLES and mean(len(row) == 3 and row[1] in usual for row in rows) > 0.1


def _names_columns(row: list[str], fields: Fields) -> bool:
    """A header may stand under title rows. A column of kinds, such as 品牌, would pass for one of predicates."""
    cells = set(map(fold_header, row))
    return all(cells & {field, *fields.names[field]} for field in ("name", "kind"))


def _guess_layout(rows: Rows, fields: Fields) -> tuple[str, ...] | None:
    if not rows or fold_header(rows[0][0]) in ("id", "name", *fields.names["name"]):  # the header of some other table
        return None
    width = median(map(len, rows))
    rows = [row for row in rows if len(row) >= width]
    if 2 < width <= 3 and median(len(row[1]) for row in rows) <= 12 and not _are_numbers(rows):
        return TRIPLES
    if 1 < width <= 2 and not _are_numbers(rows):
        return DESCRIPTIONS if mean(bool(_PROSE.search(split_sense(row[1])[0])) for row in rows) >= 0.5 else MENTIONS
    return None


def _are_numbers(rows: Rows) -> bool:
    """A second column of prices or ids belongs to some other kind of file."""
    return mean(row[1].replace(".", "").isdecimal() for row in rows) > 0.5


def _head(path: Path, options: ReadOptions) -> list[str]:
    if file_format(path) != "text":
        return []
    with open_text(path, options) as stream:
        lines = filter(str.strip, stream.read(HEAD_BYTES).split("\n"))
    return list(islice(lines, 1000))


def _tabbed_blocks(path: Path, layout: tuple[str, ...], options: ReadOptions) -> Iterator[Block]:
    for batch in line_batches(path, options):
        text = batch["text"].combine_chunks()
        parts = pc.split_pattern(text, "\t", max_splits=len(layout) - 1)
        is_whole = pc.equal(pc.list_value_length(parts), len(layout))
        parts = pc.if_else(is_whole, parts, pa.scalar(None, parts.type))
        cells = _unquoted({field: pc.list_element(parts, at) for at, field in enumerate(layout)}, text)
        faults = pc.if_else(is_whole, None, f"fewer than {len(layout)} tab-separated columns")
        yield Block(str(path), batch["line"].combine_chunks(), cells, text, faults)


def _unquoted(cells: dict[str, pa.Array], lines: pa.Array) -> dict[str, pa.Array]:
    """Undo a spreadsheet's quoting: of a cell whose own quotes are doubled, or of every cell in a line."""
    all_quoted = pc.match_substring_regex(lines, rf"^{_QUOTED}(\t{_QUOTED})+\s*$")

    def unquote(column: pa.Array) -> pa.Array:
        if not pc.any(pc.starts_with(column, '"')).as_py():
            return column
        doubled = pc.and_(pc.match_substring_regex(column, rf"^{_QUOTED}\s*$"), pc.match_substring(column, '""'))
        is_quoted = pc.or_(all_quoted, doubled).fill_null(False)
        inner = pc.utf8_slice_codeunits(pc.utf8_rtrim_whitespace(column.filter(is_quoted)), 1, -1)
        return pc.replace_with_mask(column, is_quoted, pc.replace_substring(inner, '""', '"'))

    return {field: unquote(column) for field, column in cells.items()}
