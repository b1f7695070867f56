"""Copies whose knowledge has changed since they were written.

Each logged copy has a digest of the knowledge that it was written from. Comparing that with the title's knowledge now
needs no marks to be kept, so it holds through rollbacks and for runs that overlap a refresh.
"""

from importlib.resources import files

import pyarrow as pa

from kgcopy.database import query
from warehouse.snapshots import OpenSnapshot


def stale_copies(current: OpenSnapshot) -> pa.Table:
    """Return the latest copy of each product, where that is stale, with the writer and settings of its run."""
    with query(current.store, (files("kgcopy") / "stale.sql").read_text("utf-8")) as result:
        return result.read_all()
