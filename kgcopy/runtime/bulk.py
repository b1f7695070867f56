"""A large request in shards, which a rerun of the same request finds again."""

import hashlib
import json
import math
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from kgcopy.runtime.crew import in_warm_worker
from kgcopy.runtime.landing import discard
from kgcopy.runtime.order import PART, Fillable, Records, packed_copies, unpacked
from kgcopy.runtime.resuming import resumable
from kgcopy.runtime.shards import MOST_PROCESSES, run_shards
from warehouse.progress import progress
from warehouse.store.runs import regrouped

MOST_PARTS = {"cpu": 8, "cuda": 4}  # in a shard; the larger it is, the more alike are the titles of a batch
LEAST_SHARDS = 6  # no shard has more than one in so many of the parts that are left, so the workers finish together
SHARD_FILE = "copies.arrows"


class Spool(Sequence[Records]):
    """A request's records on disk, a shard at a time."""

    def __init__(self, file: IO[bytes], schema: pa.Schema, records: Iterable[pa.Table], device: str) -> None:
        digest, sizes = hashlib.sha256(device.encode()), []
        with pa.ipc.new_file(file, schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as spool:
            for part in regrouped(records, PART[device]):
                spool.write_table(part.combine_chunks())
                digest.update(json.dumps(part.to_pydict()).encode())
                sizes.append(len(part))
        self.digest, self._reader = digest.hexdigest(), pa.ipc.open_file(file)
        self._shards = list(_tapering(len(sizes), MOST_PARTS[device]))
        self.sizes = [sum(sizes[part] for part in parts) for parts in self._shards]

    def __len__(self) -> int:
        return len(self._shards)

    def __getitem__(self, number: Any) -> Any:
        return pa.Table.from_batches(map(self._reader.get_batch, self._shards[number])).to_pydict()


def _tapering(count: int, most: int) -> Iterator[range]:
    first = 0
    while first < count:
        size = min(math.ceil((count - first) / LEAST_SHARDS), most)
        yield range(first, first + size)
        first += size


@contextmanager
def in_shards(
    runs: Path, kind: str, order: Fillable, schema: pa.Schema, records: Iterable[pa.Table], scheduler: str | None
) -> Iterator[tuple[Path, Iterator[pa.Table]]]:
    """Yield a folder to assemble the run in, and the rows of its log. The shards are kept unless the block ends well.

    Everything is read before anything is written, so that a bad file stops the request at once.
    """
    is_cuda = order.device == "cuda" or (order.device == "auto" and scheduler is None and _finds_cuda())
    with tempfile.TemporaryFile(dir=runs) as file:
        spool = Spool(file, schema, records, "cuda" if is_cuda else "cpu")
        with resumable(runs, kind, spool.digest, order) as folder:
            discard(folder / "run")
            processes = 1 if is_cuda else MOST_PROCESSES
            shards = run_shards(folder / "shards", write_shard, spool, order, scheduler=scheduler, processes=processes)
            with closing(shards):
                yield folder / "run", _copies(shards, spool.sizes)


def write_shard(folder: Path, records: Records, order: Fillable) -> None:
    (folder / SHARD_FILE).write_bytes(packed_copies(order, records))


def _copies(shards: Iterable[Path], sizes: Sequence[int]) -> Iterator[pa.Table]:
    with progress("Writing", sum(sizes)) as bar:
        for shard, size in zip(shards, sizes, strict=True):
            yield unpacked((shard / SHARD_FILE).read_bytes())
            bar.update(size)


def _finds_cuda() -> bool:
    """Only torch can tell, and loading it takes seconds, which a machine without NVIDIA's driver is spared."""
    return bool(shutil.which("nvidia-smi")) and in_warm_worker(_torch_finds_cuda, None)


def _torch_finds_cuda(_: None) -> bool:
    from kgcopy.writer.hardware import pick_device

    return pick_device("auto").type == "cuda"
