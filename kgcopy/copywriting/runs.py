"""A request from start to end: its products go to workers, and what comes back is logged as a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa
from loky import cpu_count

from kgcopy.copywriting.controls import checked
from kgcopy.copywriting.request import Attention, Controls, WriteRequest, Written
from kgcopy.guard.law import Law
from kgcopy.runtime.records import Records
from kgcopy.runtime.snapshot import Current
from kgcopy.runtime.tasks import LoggedRun, log_task
from kgcopy.writer.names import writers
from warehouse.store.runs import COPIES, logged_copies, logged_copy

TOLD = ["id", "title", "copy", "reason"]
SHOWN = [*TOLD, "run_id", "copy_id"]

_cores = cache(cpu_count)  # it reads the limits of the process's container


@dataclass(frozen=True)
class WriteTask:
    STAGES: ClassVar = ("clauses", "encoder", "lexicon", "knowledge")

    request: Controls
    law: Law
    device: str
    writer: Path
    clauses: Path
    encoder: Path
    lexicon: Path
    knowledge: Path

    def run(self, records: Records) -> pa.Table:
        from kgcopy.copywriting.writing import write_records

        return write_records(self, records)


def write_run(current: Current, records: Iterable[pa.Table], request: WriteRequest) -> LoggedRun:
    stages, law = current.stages, Law.load(current.store.root)
    controls = checked(request.part(Controls), stages, law)
    writer, device = writers(stages)[controls.writer], _chosen_device(request.device, controls)
    task = WriteTask(controls, law, device, writer, *(stages[name] for name in WriteTask.STAGES))
    settings = vars(controls) | {"snapshot": current.snapshot.number}
    return log_task(current.store, "write", writer.name, settings, task, records, request.scheduler)


def read_written(run: LoggedRun) -> Iterator[Written]:
    told = (row for part in run.copies(TOLD) for row in zip(*part.to_pydict().values(), strict=True))
    run_id = run.folder.name
    return (Written(id_, title, copy, why, run_id, number) for number, (id_, title, copy, why) in enumerate(told))


def _chosen_device(device: str, request: Controls) -> str:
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
