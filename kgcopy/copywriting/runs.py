"""A request from start to end: its products go to workers, and what comes back is logged as a run."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from loky import cpu_count

from kgcopy.copywriting.controls import checked, writers
from kgcopy.copywriting.request import Request, check_known
from kgcopy.copywriting.written import Attention, Written
from kgcopy.guard.law import Law
from kgcopy.runtime.dispatch import log_order
from kgcopy.runtime.order import Order
from kgcopy.runtime.records import Products
from kgcopy.runtime.snapshot import Current
from kgcopy.writer.config import DEVICES
from warehouse.store.runs import COPIES, logged_copies, logged_copy

TOLD = ["id", "title", "copy", "reason"]
SHOWN = [*TOLD, "run_id", "copy_id"]

_cores = cache(cpu_count)  # it reads the limits of the process's container


def write_run(
    current: Current, products: Products, request: Request, device: str, scheduler: str | None
) -> tuple[Path, Iterator[Written]]:
    """Write copy for the products, and return the run's folder and its rows. A request that fails leaves no run."""
    check_known("device", device, DEVICES)
    stages, law = current.stages, Law.load(current.store.root)
    request = checked(request, stages, law)
    writer = writers(stages)[request.writer]
    order = Order(request, law, _chosen_device(device, request), writer, *(stages[name] for name in Order.STAGES))
    settings = vars(request) | {"snapshot": current.snapshot.number}
    held: list[pa.Table] = []
    run = log_order(current.store, "write", writer.name, settings, order, products.records(current), scheduler, held)
    return run, _rows(run.name, held or logged_copies(run, TOLD))


def _rows(run_id: str, parts: Iterable[pa.Table | pa.RecordBatch]) -> Iterator[Written]:
    told = (row for part in parts for row in zip(*(part[name].to_pylist() for name in TOLD), strict=True))
    return (Written(id_, title, copy, why, run_id, number) for number, (id_, title, copy, why) in enumerate(told))


def _chosen_device(device: str, request: Request) -> str:
    """Most of vetted decoding is no work for a GPU, so a process a core beats the one that a GPU gets."""
    is_vetted = request.decoding == "vetted" and not request.raw
    return "cpu" if device == "auto" and is_vetted and _cores() > 1 else device


def export_run(run: Path, path: Path) -> None:
    from warehouse.export import export_table

    schema = pa.schema([*map(COPIES.field, SHOWN), ("machine_written", pa.bool_())])
    marked = (rows.append_column("machine_written", pa.repeat(True, len(rows))) for rows in logged_copies(run, SHOWN))
    export_table(pa.RecordBatchReader.from_batches(schema, marked), path)


def read_attention(runs: Path, run_id: str, copy_id: int) -> Attention:
    title_words, words, weights = logged_copy(runs, run_id, copy_id, ["title_words", "words", "attention"]).values()
    return Attention(title_words, words, np.reshape(weights, (len(words), len(title_words))).tolist())
