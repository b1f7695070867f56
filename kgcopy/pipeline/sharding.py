"""Work on a catalog's rows, in shards."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kgcopy.runtime.landing import discard
from kgcopy.runtime.shards import is_on_cluster, run_shards
from warehouse.progress import progress
from warehouse.store.stages import Inputs, make_stage

SHARD = 50_000  # products; no more than this are done sooner than a process starts
SHARDS = "shards-"


@dataclass(frozen=True)
class Shards:
    folders: list[Path]
    rows: list[np.ndarray]


def split_rows(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, -(-len(rows) // SHARD)) if len(rows) else []


@contextmanager
def in_shards(
    stage: Path,
    doing: str,
    make: Callable[[Path, np.ndarray, *Inputs], object],
    rows: np.ndarray,
    *inputs: *Inputs,
) -> Iterator[Shards]:
    """Have `make(folder, some_rows, *inputs)` fill a folder for each shard, inside the stage that is being made.

    The shards are deleted once the block has ended well. Until then a rerun finds them.
    """
    shards = split_rows(rows)
    # The stage's name stands for the inputs. Which rows are due also depends on the snapshot that the job started from.
    home = stage / f"{SHARDS}{len(shards)}-{hashlib.sha256(rows.tobytes()).hexdigest()[:12]}"
    folders = []
    if len(shards) > 1 or (shards and is_on_cluster()):
        with progress(doing, len(rows), "products") as bar:
            for folder, done in zip(run_shards(home, make, shards, *inputs), shards, strict=True):
                folders.append(folder)
                bar.update(len(done))
    elif shards:
        folders.append(make_stage(home, "here", lambda folder: make(folder, rows, *inputs)))
    yield Shards(folders, shards)
    for folder in list(stage.glob(f"{SHARDS}*")):
        discard(folder)
