"""What a worker does with its part of a request. It imports torch only once it is in the worker."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from kgcopy.writing.request import Request


@dataclass(frozen=True)
class Order:
    writer: Path
    request: Request


def write_part(order: Order, products: pa.Table) -> tuple[pa.Table, int]:
    from kgcopy.writer.decoding import Decoding
    from kgcopy.writer.logged import _parts

    writer = _writer(order.writer)
    return pa.concat_tables(_parts(products, "", lambda briefs, _: writer.write(briefs, Decoding()))), len(products)


@lru_cache(2)
def _writer(stage: Path):
    from kgcopy.writer.writer import Writer

    return Writer.load(stage)
