"""A large request's records on disk, cut into shards."""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import pyarrow as pa

from kgcopy.runtime.records import Records

MOST_PARTS = {"cpu": 8, "cuda": 4}  # in a shard; the larger it is, the more alike are the titles of a batch
LEAST_SHARDS = 6  # no shard has more than one in so many of the parts that are left, so the workers finish together


class Spool(Sequence[Records]):
    """Its `digest` lets a rerun of the same request find the shards that are done."""

    def __init__(self, file: IO[bytes], schema: pa.Schema, parts: Iterable[pa.Table], device: str) -> None:
        digest, sizes = hashlib.sha256(device.encode()), []
        with pa.ipc.new_file(file, schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as spool:
            for part in parts:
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
