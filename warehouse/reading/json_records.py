"""Read JSON Lines and JSON documents. Every value stays text, so no id is rounded."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError
from warehouse.reading.blocks import Block
from warehouse.reading.columns import MAX_COLUMNS, SAMPLE_ROWS, ColumnChooser
from warehouse.reading.fields import Rows
from warehouse.reading.streams import line_batches, open_text, plain_suffix, read_ahead

MAX_DOCUMENT_CHARACTERS = 1 << 28
_BATCH_RECORDS = 50_000
_GAP = r"(?:[\s,]|//.*|```.*)*+"  # with the comments and code fences of pasted JSON
_BETWEEN_RECORDS = re.compile(_GAP)
_OBJECTS = "SELECT CASE WHEN starts_with(ltrim(text), '{') AND json_valid(text) THEN text END AS text FROM batch"
_KEYS = "SELECT unnest(keys) FROM (SELECT json_keys(text) AS keys FROM objects GROUP BY 1 ORDER BY count(*) DESC, 1)"


def is_json(head: str, suffix: str) -> bool:
    return suffix in (".json", ".jsonl", ".ndjson") or bool(re.match(r'\s*(\[\s*)?\{\s*"', head))


def json_blocks(head: str, chooser: ColumnChooser) -> Iterator[Block]:
    file = str(chooser.path)
    batches = _document_batches(chooser) if _is_document(head, chooser) else line_batches(chooser.path, chooser.options)
    header: list[str] = []
    chosen: dict[str, int] = {}
    with duckdb.connect() as db:
        for batch in read_ahead(batches):
            db.register("batch", batch)
            objects = db.sql(_OBJECTS).to_arrow_table()
            db.register("objects", objects)
            # A key may first show deep in the file. It can add a field, but never changes an earlier choice.
            keys = list(dict.fromkeys([*header, *(key for (key,) in db.sql(_KEYS).fetchall())]))
            if len(keys) > len(header):
                header, chosen = keys, chooser.choose(file, keys, _sample(objects, keys), earlier=chosen)
            cells = {}
            if chosen:
                pointers = ["/" + header[at].replace("~", "~0").replace("/", "~1") for at in chosen.values()]
                query = db.sql("SELECT json_extract_string(text, ?) FROM objects", params=[pointers])
                values = query.to_arrow_table()[0].combine_chunks()
                cells = {field: pc.list_element(values, at) for at, field in enumerate(chosen)}
            faults = pc.if_else(objects["text"].combine_chunks().is_null(), "not a JSON object", None)
            yield Block(file, batch["line"].combine_chunks(), cells, batch["text"].combine_chunks(), faults)


def _sample(objects: pa.Table, keys: list[str]) -> Rows:
    """Return the first records as rows of cells."""
    rows = []
    for text in objects["text"][:SAMPLE_ROWS].drop_null().to_pylist():
        with suppress(ValueError, RecursionError):  # DuckDB accepts more than Python does
            record = json.loads(text)
            rows.append(["" if record.get(key) in (None, [], {}) else str(record[key]) for key in keys[:MAX_COLUMNS]])
    return rows


def _is_document(head: str, chooser: ColumnChooser) -> bool:
    if re.match(_GAP + r"(\[|\{[ \t]*\n)", head):
        return True
    if plain_suffix(chooser.path) in (".jsonl", ".ndjson"):
        return False
    return len(re.findall(r"^\{.*\}[ \t]*$", head, re.MULTILINE)) < 2 and bool(re.match(_GAP + r"\{", head))


def _document_batches(chooser: ColumnChooser) -> Iterator[pa.Table]:
    with open_text(chooser.path, chooser.options) as stream:
        document = stream.read(MAX_DOCUMENT_CHARACTERS + 1)
    if len(document) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(f"{chooser.path} has over {MAX_DOCUMENT_CHARACTERS:,} characters. Save it as JSON Lines.")
    records = _records(document, chooser)
    try:
        while batch := list(islice(records, _BATCH_RECORDS)):
            yield pa.table({"line": [line for line, _ in batch], "text": [text for _, text in batch]})
    except json.JSONDecodeError as error:
        raise InputError(
            f"{chooser.path} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            "Correct it or export it again."
        ) from error
    except RecursionError as error:
        raise InputError(f"{chooser.path} is nested too deeply. Save it as a list of objects.") from error


def _records(document: str, chooser: ColumnChooser) -> Iterator[tuple[int, str]]:
    """Yield the line and the text of each record, one at a time, so that they are never all parsed at once."""
    decoder, line, counted, end, in_list = json.JSONDecoder(), 1, 0, 0, False
    while True:
        gap = _BETWEEN_RECORDS.match(document, end)
        start = gap.end() if gap else end
        if start == len(document) and not in_list:
            return
        if document.startswith("]" if in_list else "[", start):
            in_list, end = not in_list, start + 1
            continue
        value, end = decoder.raw_decode(document, start)
        line += document.count("\n", counted, start)
        counted = start
        if not in_list and (wrapped := _transpose(value, chooser) or _unwrap(value, chooser)):
            yield from ((line, json.dumps(record)) for record in wrapped)
        else:
            yield line, document[start:end]


def _transpose(value: Any, chooser: ColumnChooser) -> list[Any]:
    """Return the records of a table saved column by column, as pandas does by default."""
    if not isinstance(value, dict) or not chooser.header_score(list(value))[0]:
        return []
    columns = [dict(enumerate(column)) if isinstance(column, list) else column for column in value.values()]
    if not all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        return []
    if any(isinstance(cell, dict) for cell in columns[0].values()):  # an envelope, as in {"product": [{...}]}
        return []
    return [dict(zip(value, (column[row] for column in columns), strict=True)) for row in columns[0]]


def _unwrap(value: Any, chooser: ColumnChooser) -> list[Any]:
    """Return the records inside an envelope such as `{"data": {"items": [...]}}`, or keyed by their ids."""
    if not isinstance(value, dict):
        return []
    flat = [key for key, inner in value.items() if not isinstance(inner, dict | list)]
    if chooser.fields.required and chooser.fits(flat):  # a record itself
        return []
    if len(value) > 1 and all(isinstance(inner, dict) for inner in value.values()):
        first = list(next(iter(value.values())))
        if chooser.header_score(first)[0]:
            return [{"id": key} | record for key, record in value.items()]
    lists = [inner if isinstance(inner, list) else _unwrap(inner, chooser) for inner in value.values()]
    tables = [records for records in lists if records and isinstance(records[0], dict)]
    return max(tables, key=lambda records: (chooser.fits(list(records[0])), len(records)), default=[])
