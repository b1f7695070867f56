"""Reading a request's products in batches."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING

from kgcopy.inspecting.request import DESCRIBING, Inspected, InspectRequest, ShownDenial, ShownFact
from kgcopy.runtime.listing import numbered_batches
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import as_paths, as_texts
from kgcopy.runtime.reading import workspace_reader
from knowledge.products.record import Reading, Record
from warehouse.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

Row = tuple[str | None, Record]


def inspect_all(request: InspectRequest, workspace: OpenWorkspace) -> Iterator[Inspected]:
    reader = workspace_reader(workspace.folder, workspace.stages)
    for batch in numbered_batches(_rows(request, workspace), "Reading"):
        readings = reader.read([record for _, (_, record) in batch])
        for (number, (id_, record)), reading in zip(batch, readings, strict=True):
            yield _shown(id_ or str(number), record, reading, record.title in reader.corrections)


def _rows(request: InspectRequest, workspace: OpenWorkspace) -> Iterator[Row]:
    described = {name: getattr(request, name) for name in DESCRIBING}
    yield from ((None, Record(title, **described)) for title in request.titles)
    if request.ids:
        from kgcopy.runtime.records import catalog_records

        stored = catalog_records(workspace.current.stages, request.ids).to_pylist()
        yield from zip(request.ids, map(Record.of, stored), strict=True)
    for given in request.records:
        if not (isinstance(given, Mapping) and "title" in given):
            raise InputError(f"The record {given!r:.60} needs the key title.")
        record = Record.of(given)
        as_texts(text for text in record if text is not None)
        yield None if given.get("id") is None else str(given["id"]), record
    for path in as_paths(request.input):
        from warehouse.reading.product_rows import stream_products

        for table in stream_products(path, request.options):
            yield from ((row["id"], Record.of(row)) for row in table.to_pylist())
    request.options.check_used()


def _shown(id_: str, record: Record, reading: Reading, is_corrected: bool) -> Inspected:
    facts = [ShownFact(*fact[:5], fact.entity and fact.entity.id) for fact in reading.facts]
    sold = reading.product_type, reading.confidence, reading.canonical, reading.broader_kind, reading.is_goods
    denied = [ShownDenial(*each) for each in reading.denied]
    return Inspected(id_, record.title, *sold, is_corrected, reading.brand, facts, denied)


def as_text(result: Inspected) -> dict[str, object]:
    """Return a row whose facts and denials are text, for a terminal or a spreadsheet."""
    facts = (f"{fact.attribute}={fact.value}" for fact in result.facts)
    denied = (f"{'警示' if each.is_warning else '无'}:{each.value}" for each in result.denied)
    return vars(result) | {"facts": " ".join(facts), "denied": " ".join(denied)}


def as_table(results: list[Inspected], is_flat: bool) -> "pa.Table":
    import pyarrow as pa

    return pa.Table.from_pylist([as_text(it) if is_flat else asdict(it) for it in results])
