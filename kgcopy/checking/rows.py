"""The copies of a request, each with its record: typed, given as mappings, or read from files."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from kgcopy.checking.request import RECORD_FIELDS, CheckRequest
from kgcopy.guard.wording import pattern
from kgcopy.runtime.options import as_paths
from knowledge.glossary import glossary_entities
from knowledge.products.record import Record
from warehouse.errors import InputError, check_text
from warehouse.reading.fields import fold_header, split_remark
from warehouse.reading.options import ReadOptions

Row = tuple[str | None, str, Record]  # id, copy and record


def request_rows(request: CheckRequest) -> Iterator[Row]:
    record = Record.of({name: getattr(request, name) for name in RECORD_FIELDS})
    yield from ((None, copy, record) for copy in request.copies)
    for given in request.records:
        if not (isinstance(given, Mapping) and {"title", "copy"} <= given.keys()):
            raise InputError(f"The record {given!r:.60} needs the keys title and copy.")
        yield _row({str(name): _as_text(value) for name, value in given.items()})
    for path in as_paths(request.input):
        yield from map(_row, _read(path, request.options))
    request.options.check_used()


def _as_text(value: object) -> str | None:
    if value is None or value != value:  # pandas gives NaN for a blank cell
        return None
    return check_text(json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else str(value))


def _row(cells: Mapping[str, str | None]) -> Row:
    """A column such as 材质 joins the attributes. One such as 备注 or 旧文案 says nothing that a claim may rest on."""
    stated = [f"{name}:{value}" for name, value in cells.items() if value and _is_attribute(name)]
    attributes = ";".join(filter(None, [cells.get("attributes"), *stated]))
    return cells.get("id"), cells["copy"] or "", Record.of({**cells, "attributes": attributes})


@cache
def _is_attribute(header: str) -> bool:
    name = fold_header(split_remark(header)[0])
    known = (label.lower() for it in glossary_entities("attribute").values() for label in (it.name, *it.aliases))
    functions = (*glossary_entities("function"), *glossary_entities("benefit"))
    return name in known or name in functions or bool(pattern("claims.attribute_headers").search(name))


def _read(path: Path, options: ReadOptions) -> Iterator[dict[str, str | None]]:
    from warehouse.inputs import OTHER
    from warehouse.reading.pairs import pair_fields
    from warehouse.reading.product_rows import catalog_fields
    from warehouse.reading.table import read_batches

    pairs, catalog = pair_fields(), catalog_fields().names
    names = {name: pairs.names[name] for name in ("title", "copy")}
    names |= {"id": [*pairs.names["pair_id"], "id", *catalog["id"]]}
    names |= {name: catalog[name] for name in RECORD_FIELDS[1:]}
    fields = replace(pairs, input="copies", names=names, sparse=("title", "copy"), keeps_all_but=list(names))
    for batch in read_batches(path, fields, options):
        rows = batch.rows.drop_columns(["file", "line"])
        yield from rows.rename_columns([name.removeprefix(OTHER) for name in rows.column_names]).to_pylist()
