"""What a worker is told. This module is light, so that the asking process loads no torch."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from kgcopy.writer.guard.law import Law
from kgcopy.writing.request import Request


@dataclass(frozen=True)
class Order:
    request: Request
    law: Law
    writer: Path
    clauses: Path
    encoder: Path
    lexicon: Path

    def fill(self, products: pa.Table) -> tuple[pa.Table, int]:
        """Return the products' rows for the run log, and how many products there were."""
        from kgcopy.writing.desk import write_part

        return write_part(self, products.to_pylist()), len(products)
