"""What the verbs share that give one result for each row and log no run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from warehouse.progress import progress

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T")

ROWS_AT_ONCE = 1_000


def numbered_batches(rows: Iterable[T], doing: str) -> Iterator[list[tuple[int, T]]]:
    """Yield the rows with their numbers from 1, under a progress bar."""
    numbered = enumerate(rows, 1)
    with progress(doing) as bar:
        while batch := list(islice(numbered, ROWS_AT_ONCE)):
            yield batch
            bar.update(len(batch))


def exported(results: Iterable[T], path: Path, tabulate: Callable[[list[T], bool], pa.Table]) -> Iterator[T]:
    """Write `tabulate(results, is_flat)`, and return the results. A flat file is one whose cells hold no lists."""
    from warehouse.export import export_table

    held = list(results)
    export_table(tabulate(held, path.suffix.lower() in (".csv", ".xlsx")), path)
    return iter(held)
