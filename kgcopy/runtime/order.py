"""What a worker is told. This module is light, so that the asking process loads no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

import pyarrow as pa

from kgcopy.copywriting.request import Request
from kgcopy.guard.law import Law
from kgcopy.runtime.workers import collecting_after

PART = {"cpu": 128, "cuda": 1_024}  # products that the writer takes at once

Records = dict[str, list[str | None]]  # by column; a slice of a table would be pickled with all the rest


class Fillable(Protocol):
    """A frozen dataclass whose fields say all that its copies depend on."""

    @property
    def device(self) -> str: ...

    def fill(self, records: Records) -> pa.Table:
        """Return the records' `COPIES`."""


def packed_copies(order: Fillable, records: Records) -> bytes:
    """Fill an order, for another process. Pickle and Parquet take several times as long as Arrow's own format."""
    copies, sink = order.fill(records), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, copies.schema) as stream:
        stream.write_table(copies)
    return sink.getvalue().to_pybytes()


def unpacked(copies: bytes) -> pa.Table:
    return pa.ipc.open_stream(copies).read_all()


@dataclass(frozen=True)
class Order:
    STAGES: ClassVar = ("clauses", "encoder", "lexicon", "knowledge")

    request: Request
    law: Law
    device: str
    writer: Path
    clauses: Path
    encoder: Path
    lexicon: Path
    knowledge: Path

    def fill(self, records: Records) -> pa.Table:
        with collecting_after():
            from kgcopy.copywriting.task import write_records

            return write_records(self, records)
