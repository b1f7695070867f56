"""A request from start to end: its products go to a task, and what comes back is logged as a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from kgcopy.copywriting.controls import checked, find_writer
from kgcopy.copywriting.request import Attention, Controls, WriteRequest, Written
from kgcopy.guard.law import Law
from kgcopy.runtime.models import Folders
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.reading import workspace_reader
from kgcopy.runtime.records import Records
from kgcopy.runtime.tasks import LoggedRun, log_task
from knowledge.products.reader import ProductReader
from warehouse.store.runs import COPIES, logged_copies, logged_copy

TOLD = ["id", "title", "copy", "reason"]
SHOWN = [*TOLD, "run_id", "copy_id"]
STAGES = ("knowledge", "lexicon", "index", "passages", "order")
NO_WRITER = "none"


@dataclass(frozen=True)
class WriteTask:
    """Any stage may be missing: the glossary is enough to compose from."""

    request: Controls
    law: Law
    workspace: Path
    stages: dict[str, Path]

    def reader(self) -> ProductReader:
        return workspace_reader(self.workspace, self.stages)


@dataclass(frozen=True)
class ComposeTask(WriteTask):
    writer: Path | None
    device: None = None

    def run(self, records: Records) -> pa.Table:
        from kgcopy.copywriting.composing import compose_records

        return compose_records(self, records)


@dataclass(frozen=True)
class FreeTask(WriteTask):
    writer: Path
    device: str

    def run(self, records: Records) -> pa.Table:
        from kgcopy.copywriting.free_writing import write_records

        return write_records(self, records)


def write_run(
    workspace: OpenWorkspace, stages: Folders, records: Iterable[pa.Table], request: WriteRequest
) -> LoggedRun:
    law, writer = Law.load(workspace.folder), find_writer(stages, request.writer)
    if request.is_free and not writer:
        writer = workspace.current.stages["writer"]  # which says what it takes to have one
    controls = checked(request.part(Controls), writer, law)
    shared = (controls, law, workspace.folder, {name: stages[name] for name in STAGES if name in stages})
    task = FreeTask(*shared, writer, request.device) if request.is_free and writer else ComposeTask(*shared, writer)
    settings = vars(controls) | {"snapshot": workspace.current.snapshot.number if stages else None}
    return log_task(
        workspace.store, "write", writer.name if writer else NO_WRITER, settings, task, records, request.scheduler
    )


def read_written(run: LoggedRun) -> Iterator[Written]:
    rows = (row for part in run.copies([*TOLD, "sources"]) for row in zip(*part.to_pydict().values(), strict=True))
    for number, (id_, title, copy, reason, sources) in enumerate(rows):
        yield Written(id_, title, copy, reason, run.folder.name, number, sources=sources or [])


def export_run(run: Path, path: Path) -> None:
    from warehouse.export import export_table

    schema = pa.schema([*map(COPIES.field, SHOWN), ("machine_written", pa.bool_())])
    marked = (rows.append_column("machine_written", pa.repeat(True, len(rows))) for rows in logged_copies(run, SHOWN))
    export_table(pa.RecordBatchReader.from_batches(schema, marked), path)


def read_attention(runs: Path, run_id: str, copy_id: int) -> Attention:
    title_words, words, weights = logged_copy(runs, run_id, copy_id, ["title_words", "words", "attention"]).values()
    return Attention(title_words, words, np.reshape(weights, (len(words), len(title_words))).tolist())
