"""The one reader under every input: any supported file in, text columns and rejects out."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError
from warehouse.inputs import REJECTS, Sifted
from warehouse.progress import progress
from warehouse.reading.blocks import LAYOUT_REASONS, OTHER_SHEET, Block
from warehouse.reading.columns import ColumnChooser
from warehouse.reading.delimited import delimited_blocks
from warehouse.reading.fields import Fields
from warehouse.reading.json_records import is_json, json_blocks
from warehouse.reading.options import NO_OPTIONS, ReadOptions
from warehouse.reading.parquet import parquet_blocks
from warehouse.reading.sifting import concatenate, with_columns
from warehouse.reading.sohu import is_sohu, sohu_blocks
from warehouse.reading.streams import HEAD_BYTES, file_format, open_text, plain_suffix, report_damage
from warehouse.reading.values import clean_cells, with_unit
from warehouse.reading.workbook import workbook_blocks

logger = logging.getLogger(__name__)

MAX_ROWS = 10_000_000
_REJECT_CHARACTERS = 2_000


def read_table(paths: Sequence[Path], fields: Fields, options: ReadOptions = NO_OPTIONS) -> Sifted:
    """Read files into a trimmed text column for each field, with `file` and `line`. Null means blank or absent."""
    return collect((batch for path in paths for batch in read_batches(path, fields, options)), fields)


def read_batches(path: Path, fields: Fields, options: ReadOptions = NO_OPTIONS) -> Iterator[Sifted]:
    """Stream what `read_table` returns. A file that is empty or mostly bad raises after its last batch."""
    chooser = ColumnChooser(Path(path), fields, options)
    return sift_blocks(path, (_with_units(block, chooser) for block in read_blocks(chooser)), fields)


def found_fields(path: Path, fields: Fields, options: ReadOptions = NO_OPTIONS) -> set[str]:
    """Return the fields that a file's header offers."""
    blocks = read_blocks(ColumnChooser(Path(path), replace(fields, required=()), options))
    return next((set(block.cells) for block in blocks if block.faults.to_pylist() != [OTHER_SHEET]), set())


def collect(batches: Iterable[Sifted], fields: Fields) -> Sifted:
    """Join batches into one table, up to the limit on rows."""
    columns = [(field, pa.list_(pa.string()) if field in fields.lists else pa.string()) for field in fields.names]
    schema = pa.schema([*columns, REJECTS.field("file"), REJECTS.field("line")])
    parts, count = [Sifted(schema.empty_table())], 0
    with progress(f"Reading {fields.input}") as bar:
        for batch in batches:
            parts.append(batch)
            bar.update(len(batch.rows))
            count += len(batch.rows) + len(batch.rejects)
            check_row_limit(count, fields)
    return concatenate(parts)


def check_row_limit(count: int, fields: Fields) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The {fields.input} files hold over {MAX_ROWS:,} rows. Give fewer at a time.")


def sift_blocks(path: Path, blocks: Iterable[Block], fields: Fields) -> Iterator[Sifted]:
    """Yield the usable rows and the rejects of each block of a file, then judge the file as a whole."""
    kept, skipped, first_lines = 0, Counter[str](), dict[str, int]()
    for block in blocks:
        batch = _sift(block, fields)
        kept += len(batch.rows)
        tally = batch.rejects.group_by("reason").aggregate([("line", "count"), ("line", "min")])
        for row in tally.to_pylist():
            skipped[row["reason"]] += row["line_count"]
            first_lines.setdefault(row["reason"], row["line_min"])
        yield batch
    notes = {reason: f"{reason}: {n:,}, first at line {first_lines[reason]}" for reason, n in sorted(skipped.items())}
    bad = [reason for reason in notes if reason not in LAYOUT_REASONS]
    if (bad_rows := sum(skipped[reason] for reason in bad)) > kept:
        raise InputError(
            f"{path} is mostly unusable: {bad_rows:,} of {bad_rows + kept:,} rows are bad "
            f"({'; '.join(notes[reason] for reason in bad)}). Correct it, or choose its columns with --column."
        )
    if not kept:
        raise InputError(f"{path} has no rows. Check that it is the right file and was saved in full.")
    logger.info("%s: read %s rows%s", path, f"{kept:,}", f"; skipped {'; '.join(notes.values())}" if notes else "")


def read_blocks(chooser: ColumnChooser) -> Iterator[Block]:
    path = chooser.path
    with report_damage(path):
        match file_format(path):
            case "workbook":
                yield from workbook_blocks(chooser)
            case "parquet":
                yield from parquet_blocks(chooser)
            case "text":
                with open_text(path, chooser.options) as stream:
                    head = stream.read(HEAD_BYTES)
                if is_sohu(head):
                    yield from sohu_blocks(chooser)
                elif head.lstrip().lower().startswith(("<!doctype", "<html", "<table", "<?xml", "<meta", "%pdf")):
                    raise InputError(f"{path} is a web page, XML or PDF. Save its table as xlsx or CSV.")
                else:
                    yield from (json_blocks if is_json(head, plain_suffix(path)) else delimited_blocks)(head, chooser)


def _with_units(block: Block, chooser: ColumnChooser) -> Block:
    measured = block.cells.keys() & chooser.fields.measured
    return replace(block, cells=block.cells | {f: with_unit(block.cells[f], chooser.headers[f]) for f in measured})


def _sift(block: Block, fields: Fields) -> Sifted:
    size = len(block.lines)
    blank = pa.nulls(size, pa.string())
    columns = dict.fromkeys(fields.names, blank) | {field: clean_cells(cells) for field, cells in block.cells.items()}
    columns |= {field: columns[field].fill_null(text) for field, text in fields.blanks.items() if field in block.cells}
    faults = block.faults
    for field in fields.required:
        missing = blank if field in fields.sparse else pc.if_else(columns[field].is_null(), f"no {field}", None)
        garbled = pc.if_else(pc.match_substring(columns[field], "\ufffd"), "undecodable characters", None)
        faults = pc.coalesce(faults, missing, garbled)
    columns |= {field: _as_lists(columns[field]) for field in fields.lists}
    origin = {"file": pa.repeat(block.file, size), "line": block.lines}
    rejects = pa.table({"input": pa.repeat(fields.input, size), **origin, "reason": faults, "text": block.text})
    rejects = rejects.filter(faults.is_valid())
    rejects = with_columns(rejects, text=pc.utf8_slice_codeunits(rejects["text"], 0, _REJECT_CHARACTERS))
    return Sifted(pa.table(columns | origin).filter(faults.is_null()), rejects)


def _as_lists(cells: pa.Array) -> pa.Array:
    def items(cell: str) -> list[str]:
        try:
            values = json.loads(cell) if cell.startswith("[") else [cell]
        except json.JSONDecodeError:
            values = [cell]
        return [v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values if v is not None]

    return pa.array([cell and items(cell) for cell in cells.to_pylist()], pa.list_(pa.string()))
