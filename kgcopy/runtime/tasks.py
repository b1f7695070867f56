"""The one way to run a request: here or in the warm worker if it is small, and otherwise in shards."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Protocol

import pyarrow as pa

from kgcopy.runtime.records import Records
from warehouse.blas import one_blas_thread
from warehouse.errors import BusyError
from warehouse.progress import progress
from warehouse.store.runs import logged_copies, new_run, regrouped, save_run
from warehouse.store.snapshots import Store, report_full_disk

FEW = 512  # records; for no more, one warm process has finished before others would have loaded their models
PART = {"cpu": 128, "cuda": 1_024}  # records that a task takes at once
SHARD_FILE = "results.arrows"


class Task(Protocol):
    """A frozen dataclass whose fields say all that its results depend on. Making one loads no model."""

    @property
    def device(self) -> str | None:
        """Where torch runs. Without one the task needs no torch, so it may run in the caller's process."""

    def run(self, records: Records) -> pa.Table:
        """Return the records' results, in order. It should cache what it loads."""


@dataclass(frozen=True)
class Results:
    parts: Iterable[pa.Table]  # a list for a small request; a large one's are read as they are made
    scratch: Path | None = None  # a large request's own folder, which a rerun finds and clears


@dataclass(frozen=True)
class LoggedRun:
    folder: Path
    held: list[pa.Table] | None  # a small run's copies, so that they need not be read back

    def copies(self, columns: list[str]) -> Iterator[pa.RecordBatch]:
        if self.held is None or {"run_id", "copy_id"} & {*columns}:  # only the log has those
            return logged_copies(self.folder, columns)
        return (batch for part in self.held for batch in part.select(columns).to_batches())


@contextmanager
def run_task(
    store: Store, kind: str, task: Task, records: Iterable[pa.Table], scheduler: str | None
) -> Iterator[Results]:
    """A large request resumes if it is made again before the block has once ended well."""
    records, first, count = iter(records), [], 0
    while count <= FEW and (table := next(records, None)) is not None:
        first.append(table)
        count += len(table)
    if not count or (count <= FEW and scheduler is None):
        yield Results(list(_run_small(task, first, count)))
        return
    make_runs_folder(store)
    with report_full_disk(store.root), _run_in_shards(store, kind, task, first, records, scheduler) as results:
        yield results


def log_task(
    store: Store,
    kind: str,
    writer: str,
    settings: Mapping[str, object],
    task: Task,
    records: Iterable[pa.Table],
    scheduler: str | None,
) -> LoggedRun:
    """Run a task whose results are `COPIES`, and log them as a run. A task that fails leaves no run."""
    with run_task(store, kind, task, records, scheduler) as results, report_full_disk(store.root):
        make_runs_folder(store)
        held = results.parts if isinstance(results.parts, list) else None
        with new_run(store.runs, kind, results.scratch) as folder:
            save_run(folder, kind, writer, settings, results.parts, None if held is None else sum(map(len, held)))
    return LoggedRun(store.runs / folder.stem, held)


def make_runs_folder(store: Store) -> None:
    if not store.runs.exists():
        with suppress(BusyError), store.job():  # a build would refuse a folder that has runs and is no workspace
            pass
        store.runs.mkdir(exist_ok=True)


def _run_small(task: Task, records: list[pa.Table], count: int) -> Iterator[pa.Table]:
    """Other requests get their turn with the worker between parts."""
    with progress("Working", count) as bar:
        for part in regrouped(records, PART["cpu"]):
            if task.device is None:
                with one_blas_thread():
                    results = task.run(part.to_pydict())
                yield results
            else:
                from kgcopy.runtime.workers import in_warm_worker

                yield _unpacked(in_warm_worker(_packed_results, task, part.to_pydict()))
            bar.update(len(part))


@contextmanager
def _run_in_shards(
    store: Store, kind: str, task: Task, first: list[pa.Table], rest: Iterator[pa.Table], scheduler: str | None
) -> Iterator[Results]:
    """Everything is read before anything is written, so that a bad file stops the request at once."""
    from kgcopy.runtime.landing import discard
    from kgcopy.runtime.resuming import resumable
    from kgcopy.runtime.shards import MOST_PROCESSES, run_shards, using_scheduler
    from kgcopy.runtime.spool import Spool

    is_cuda = task.device == "cuda" or (task.device == "auto" and scheduler is None and _finds_cuda())
    device, processes = ("cuda", 1) if is_cuda else ("cpu", MOST_PROCESSES)
    with tempfile.TemporaryFile(dir=store.runs) as file:
        spool = Spool(file, first[0].schema, regrouped(chain(first, rest), PART[device]), device)
        with (
            using_scheduler(scheduler),
            resumable(store.runs, kind, spool.digest, task) as folder,
            closing(run_shards(folder / "shards", _save_results, spool, task, processes=processes)) as shards,
        ):
            discard(folder / "run")
            yield Results(_load_results(shards, spool.sizes), folder / "run")


def _save_results(folder: Path, records: Records, task: Task) -> None:
    (folder / SHARD_FILE).write_bytes(_packed_results(task, records))


def _load_results(shards: Iterable[Path], sizes: list[int]) -> Iterator[pa.Table]:
    with progress("Working", sum(sizes)) as bar:
        for shard, size in zip(shards, sizes, strict=True):
            yield _unpacked((shard / SHARD_FILE).read_bytes())
            bar.update(size)


def _packed_results(task: Task, records: Records) -> bytes:
    """Run a task for another process. Pickle and Parquet take several times as long as Arrow's own format."""
    from kgcopy.runtime.workers import collecting_after

    with collecting_after():
        results, sink = task.run(records), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, results.schema) as stream:
        stream.write_table(results)
    return sink.getvalue().to_pybytes()


def _unpacked(results: bytes) -> pa.Table:
    return pa.ipc.open_stream(results).read_all()


def _finds_cuda() -> bool:
    """Only torch can tell, and loading it takes seconds, which a machine without NVIDIA's driver is spared."""
    from kgcopy.runtime.workers import in_warm_worker

    return bool(shutil.which("nvidia-smi")) and in_warm_worker(_torch_finds_cuda)


def _torch_finds_cuda() -> bool:
    import torch

    return torch.cuda.is_available()
