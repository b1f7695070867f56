"""Ads, logged as a run. Each ad is two copies, title and then body, whose score is its predicted rate."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa

from kgcopy.ads.config import ADS_WRITER
from kgcopy.ads.kit import CLICKS_STAGE, Kit
from kgcopy.ads.request import Ad, AdControls, AdRequest
from kgcopy.guard.law import Law
from kgcopy.runtime.records import Records
from kgcopy.runtime.tasks import log_task
from warehouse.export import export_table
from warehouse.store.runs import logged_copies, regrouped
from warehouse.store.snapshots import Store

STAGES = ("knowledge", "lexicon", CLICKS_STAGE)  # any may be missing
ADS_AT_ONCE = 2_048
ADS = pa.schema(
    [
        *[(name, pa.string()) for name in ("id", "title", "ad_title", "ad_body")],
        ("predicted_ctr", pa.float64()),
        *[(name, pa.string()) for name in ("reason", "run_id")],
        ("machine_written", pa.bool_()),
    ]
)


@dataclass(frozen=True)
class AdTask:
    kit: Kit | None
    workspace: Path
    stages: dict[str, Path]
    law: Law
    controls: AdControls
    device: str | None

    def run(self, records: Records) -> pa.Table:
        from kgcopy.ads.writing import write_records

        return write_records(self, records)


def ads_run(store: Store, pages: Iterator[pa.Table], request: AdRequest) -> Path:
    """`pages` are products' records. Return the run's folder."""
    opened = store.open() if store.ledger().current else None  # its lease keeps the stages on disk
    stages, controls = opened.stages if opened else {}, request.part(AdControls)
    name = controls.writer or (ADS_WRITER if controls.raw else None)
    kit, device = (Kit.find(stages, name), request.device) if name else (None, None)
    wanted = [*STAGES, *["index"] * (not kit)]  # it gives corrected types, and FAISS must stay out of torch's process
    task = AdTask(
        kit, store.root, {it: stages[it] for it in wanted if it in stages}, Law.load(store.root), controls, device
    )
    settings = asdict(controls) | {"snapshot": opened and opened.snapshot.number}
    writer = kit.writer.name if kit else "composed"
    return log_task(store, "ads", writer, settings, task, pages, request.scheduler).folder


def read_ads(run: Path) -> Iterator[Ad]:
    return (ad for ads in _parts(run) for ad in ads)


def export_ads(run: Path, path: Path) -> None:
    batches = (pa.RecordBatch.from_pylist(list(map(vars, ads)), ADS) for ads in _parts(run))
    export_table(pa.RecordBatchReader.from_batches(ADS, batches), path)


def _parts(run: Path) -> Iterator[list[Ad]]:
    batches = logged_copies(run, ["id", "title", "copy", "score", "reason"])
    for part in regrouped(map(pa.table, batches), 2 * ADS_AT_ONCE):
        rows, ads = part.to_pylist(), []
        for title, body in zip(rows[::2], rows[1::2], strict=True):
            reason = "; ".join(dict.fromkeys(filter(None, (title["reason"], body["reason"])))) or None
            ads.append(Ad(title["id"], title["title"], title["copy"], body["copy"], title["score"], reason, run.name))
        yield ads
