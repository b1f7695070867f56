"""A request from start to end: its products go to workers in parts, and what comes back is logged as a run."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kgcopy.current import Current
from kgcopy.writer.guard.law import Law
from kgcopy.writer.word_types import word_types
from kgcopy.writing.controls import checked, writers
from kgcopy.writing.crew import in_workers
from kgcopy.writing.order import Order
from kgcopy.writing.products import RECORDS, Products
from kgcopy.writing.request import Request
from kgcopy.writing.written import Attention, Written
from knowledge.context import knowledge_words
from recall.restrictions import product_traits
from warehouse.errors import InputError
from warehouse.export import export_table
from warehouse.progress import progress
from warehouse.reading.catalog import MAX_TITLE_CHARACTERS
from warehouse.runs import finished_runs, save_run
from warehouse.stages import PARTIAL, land, load_table

PART = 128  # products that a worker takes at once
LINKED_AT_ONCE = 16 * PART
SHOWN = ["id", "title", "copy", "reason", "run_id", "copy_id"]


def write_run(current: Current, products: Products, request: Request) -> Path:
    """Write copy for the products and return the run's folder. A request that fails leaves no run."""
    stages, law = current.stages, Law.load(current.store.root)
    request = checked(request, stages, law)
    order = Order(
        request, law, writers(stages)[request.writer], stages["clauses"], stages["encoder"], stages["lexicon"]
    )
    run = current.store.runs / f"write-{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}"
    partial = run.with_suffix(PARTIAL)
    partial.mkdir(parents=True)
    try:
        # Everything is read before anything is written, so that a bad file stops the request at once.
        with tempfile.TemporaryFile(dir=partial) as spool:
            with pq.ParquetWriter(spool, RECORDS) as file:
                for records in products.records(current):
                    file.write_table(records, LINKED_AT_ONCE)
            settings = asdict(request) | {"snapshot": current.snapshot.number}
            save_run(partial, "write", order.writer.name, settings, _copies(current, order, pq.ParquetFile(spool)))
        land(partial, run)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return run


def _copies(current: Current, order: Order, records: pq.ParquetFile) -> Iterator[pa.Table]:
    total = records.metadata.num_rows
    jobs = (part for batch in records.iter_batches(LINKED_AT_ONCE) for part in _parts(current, batch))
    with progress("Writing", total, "products") as bar:
        for copies, count in in_workers(order.fill, jobs, -(-total // PART)):
            yield copies
            bar.update(count)


def _parts(current: Current, records: pa.RecordBatch) -> Iterator[pa.Table]:
    titles = pc.utf8_slice_codeunits(records["title"], 0, MAX_TITLE_CHARACTERS)
    linked, entities = current.read_titles(titles.to_pylist())
    edges = np.searchsorted(linked.links["row"].to_numpy(), np.arange(len(linked) + 1)).astype(np.int32)
    links = linked.links.select(["mention", "kind"]).to_struct_array().combine_chunks()
    columns = {
        "title_words": linked.words,
        "knowledge_words": knowledge_words(linked.words, linked.links, entities, current.segmenter),
        "title_types": word_types(linked.words, linked.links),
        "product_type": linked.types,
        "traits": product_traits(pa.table(records), linked),
        "links": pa.ListArray.from_arrays(edges, links),
    }
    products = pa.table(dict(zip(records.column_names, records.columns, strict=True)) | columns)
    for first in range(0, len(products), PART):
        yield products.take(np.arange(first, min(first + PART, len(products))))  # a slice would pickle the whole


def export_run(run: Path, path: Path) -> None:
    rows = load_table(run, "copies", SHOWN)
    export_table(rows.append_column("machine_written", pa.repeat(True, len(rows))), path)


def read_run(run: Path) -> Iterator[Written]:
    with pq.ParquetFile(run / "copies.parquet") as file:
        for batch in file.iter_batches(LINKED_AT_ONCE, columns=SHOWN):
            yield from (Written(**row) for row in batch.to_pylist())


def read_attention(runs: Path, run_id: str, copy_id: int) -> Attention:
    run = next((folder for folder in finished_runs(runs) if folder.name == run_id), None)
    if run is None:
        raise InputError(f"There is no run {run_id!r}. The table `runs` lists them.")
    with (run / "copies.parquet").open("rb") as file:
        columns, wanted = ["title_words", "words", "attention"], pc.field("copy_id") == copy_id
        rows = pq.read_table(file, columns=columns, filters=wanted).to_pylist()
    if not rows:
        raise InputError(f"Run {run_id} has no copy {copy_id}. The table `copies` lists them.")
    title_words, words, weights = rows[0].values()
    return Attention(title_words, words, np.reshape(weights, (len(words), len(title_words))).tolist())
