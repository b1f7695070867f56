"""Having an order filled and logged as a run: by the warm worker if it is small, and otherwise in shards."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa

from kgcopy.runtime.bulk import in_shards
from kgcopy.runtime.crew import FEW, given_to_warm_worker, in_warm_worker
from kgcopy.runtime.order import PART, Fillable, packed_copies, unpacked
from warehouse.errors import BusyError
from warehouse.progress import progress
from warehouse.store.runs import new_run, regrouped, save_run
from warehouse.store.snapshots import Store, report_full_disk


def log_order(
    store: Store,
    kind: str,
    writer: str,
    settings: Mapping[str, object],
    order: Fillable,
    records: Iterator[pa.Table],
    scheduler: str | None,
    held: list[pa.Table] | None = None,
) -> Path:
    """Return the run's folder. An order that fails leaves no run.

    A small order's copies are also put in `held`, so that they need not be read back.
    """
    if not store.runs.exists():
        with suppress(BusyError), store.job():  # a build would refuse a folder that has runs and is no workspace
            pass
        store.runs.mkdir(exist_ok=True)

    def log(copies: Iterable[pa.Table], within: Path | None = None, expected: int | None = None) -> Path:
        with new_run(store.runs, kind, within) as folder:
            save_run(folder, kind, writer, settings, copies, expected)
        return store.runs / folder.stem

    first, count = [], 0
    while count <= FEW and (table := next(records, None)) is not None:
        first.append(table)
        count += len(table)
    with report_full_disk(store.root):
        if not count:
            return log([], expected=0)
        if count <= FEW and scheduler is None:
            with _warm_copies(order, first, count, [] if held is None else held) as copies:
                return log(copies, expected=count)
        with in_shards(store.runs, kind, order, first[0].schema, chain(first, records), scheduler) as (folder, copies):
            return log(copies, folder)


@contextmanager
def _warm_copies(
    order: Fillable, records: list[pa.Table], count: int, held: list[pa.Table]
) -> Iterator[Iterator[pa.Table]]:
    """The worker starts at once, while the run's files are begun. Other requests get their turn between parts."""
    fill, parts = partial(packed_copies, order), (part.to_pydict() for part in regrouped(records, PART["cpu"]))
    with given_to_warm_worker(fill, next(parts)) as first, progress("Writing", count) as bar:

        def copies() -> Iterator[pa.Table]:
            for packed in chain([first()], (in_warm_worker(fill, part) for part in parts)):
                held.append(unpacked(packed))
                yield held[-1]
                bar.update(min(PART["cpu"], count - bar.n))

        yield copies()
