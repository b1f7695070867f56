"""A request for summaries from start to end, logged as a run like any writer's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.guard.law import Law
from kgcopy.runtime.records import Records
from kgcopy.runtime.tasks import log_task
from kgcopy.summaries.request import LESSONS_STAGE, WRITER_STAGE, SummarizeRequest, Summary
from kgcopy.summaries.summarizer import FALLBACK, Lessons, Summarizer
from warehouse.errors import InputError
from warehouse.export import export_table
from warehouse.store.runs import COPIES, logged_copies
from warehouse.store.snapshots import Store
from warehouse.store.stages import load_table

OPENING = 30  # characters that stand for a text with no title
SUMMARIES = pa.schema(
    [
        *[(name, pa.string()) for name in ("id", "title", "summary", "method", "reason", "run_id")],
        ("copy_id", pa.int64()),
        ("machine_written", pa.bool_()),
    ]
)


@dataclass(frozen=True)
class SummaryTask:
    method: str
    length: int | None
    law: Law
    device: str | None
    lessons: Path | None
    writer: Path | None

    def run(self, records: Records) -> pa.Table:
        documents = pa.table(records).to_pylist()
        summarizer = _summarizer(self.law, self.lessons, self.writer, self.device or "cpu")
        outcomes = summarizer.summarize(documents, self.method, self.length)
        rows = [
            {"id": row["id"], "title": _label(row), "copy": summary, "reason": row["reason"] or reason}
            for row, (summary, reason) in zip(documents, outcomes, strict=True)
        ]
        return pa.Table.from_pylist(rows, COPIES)


def summarize_run(store: Store, documents: Iterable[pa.Table], request: SummarizeRequest) -> Path:
    """Summarize `DOCUMENTS` and return the run's folder."""
    snapshot = store.open() if store.ledger().current else None  # its lease keeps the stages on disk
    lessons, writer = (snapshot.stages.get(name) if snapshot else None for name in (LESSONS_STAGE, WRITER_STAGE))
    method = request.method or Lessons.load(lessons).method
    if method == "pointer" and not writer:
        raise InputError(
            "The pointer has not been trained. Run `kgcopy summarize --train FILE`, or leave out --method."
        )
    device = request.device if method == "pointer" else None
    task = SummaryTask(method, request.length, Law.load(store.root), device, lessons, writer)
    settings = {"method": method, "length": request.length, "snapshot": snapshot and snapshot.snapshot.number}
    return log_task(store, "summarize", method, settings, task, documents, request.scheduler).folder


def export_summaries(run: Path, path: Path) -> None:
    export_table(pa.RecordBatchReader.from_batches(SUMMARIES, _batches(run)), path)


def read_summaries(run: Path) -> Iterator[Summary]:
    return (Summary(**row) for batch in _batches(run) for row in batch.to_pylist())


def _batches(run: Path) -> Iterator[pa.RecordBatch]:
    asked = load_table(run, "run")["writer"][0]
    for rows in logged_copies(run, ["id", "title", "copy", "reason", "run_id", "copy_id"]):
        method = pc.if_else(rows["copy"].is_null(), None, pc.if_else(rows["reason"].is_null(), asked, FALLBACK))
        made = {"summary": rows["copy"], "method": method, "machine_written": pa.repeat(True, len(rows))}
        yield pa.record_batch(
            [made[name] if name in made else rows[name] for name in SUMMARIES.names], schema=SUMMARIES
        )


@lru_cache(1)
def _summarizer(law: Law, lessons: Path | None, writer: Path | None, device: str) -> Summarizer:
    return Summarizer(law, Lessons.load(lessons), writer, device)


def _label(document: dict[str, str | None]) -> str | None:
    text = document["text"] or ""
    return document["title"] or " ".join(text[:OPENING].split()) + "…" * (len(text) > OPENING) or None
