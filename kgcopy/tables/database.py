"""A workspace in SQL: its snapshots and runs, with the curation and the linker that `warehouse` cannot import."""

import hashlib
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from kgcopy.rankings.stored import made_lists, made_places
from kgcopy.runtime.reading import corrected_types
from kgcopy.runtime.snapshot import Current
from kgcopy.tables.stale import KnowledgeDigests
from recall.curation.decision_file import DecisionFile
from warehouse.errors import InputError, check_text
from warehouse.resources import shipped_text
from warehouse.sql.analysts_file import AnalystsFile
from warehouse.sql.database import Connection, connect
from warehouse.sql.drafts import Draft
from warehouse.sql.queries import run_query
from warehouse.store.packing import Log
from warehouse.store.snapshots import Ledger, Stages, Store, report_full_disk

logger = logging.getLogger(__name__)

FROM_PRODUCT_TAGS = {"product_tags", "storefront_products", "unreached_products"}
SEARCHED = {"curated_shelves", *FROM_PRODUCT_TAGS}  # the tables that take a search of the index


@contextmanager
def query(store: Store, sql: str) -> Iterator[pa.RecordBatchReader]:
    check_text(sql)
    ledger, _leases = store.leased_ledger()
    current, named = Current(store, ledger.find()), set(re.findall(r"\w+", sql.lower()))
    if "rankings" in named:  # they are made when first asked for
        made_lists(current)
    with _connect(store, ledger, _decisions(store)) as connection:
        _add_curated(connection, current, named)
        with run_query(connection, sql) as result:
            yield result


def stale_copies(store: Store) -> pa.Table:
    """Return the latest copy of each product, where that is stale, with the writer and settings of its run."""
    with query(store, shipped_text(__package__, "stale.sql")) as result:
        return result.read_all()


def switch_to(store: Store, ledger: Ledger, draft: Draft | None = None) -> None:
    """Save the ledger, inside `store.job()`. The warehouse is written first, so that a failure changes nothing."""
    if "catalog" not in ledger.find().stages:  # nothing is built, so there are no tables
        store.save(ledger)
        return
    file = AnalystsFile(store)
    with file.lock():
        decisions = _decisions(store)
        contents = _contents(store, ledger, decisions)
        if ledger != store.ledger() or not file.holds(contents):
            draft, stages = draft or file.draft(patching=True), Stages(store.root, ledger.find().stages)
            with _connect(store, ledger, decisions) as connection:
                if len(decisions):
                    _add_curated(connection, Current(store, ledger.find()), {"curated_shelves"})
                with file.replaced(draft, connection, stages, contents):
                    store.save(ledger)


def write_warehouse(store: Store) -> Path:
    """Write the analysts' file anew, from the snapshot alone. It neither waits for a job nor turns one away."""
    store.current()
    file = AnalystsFile(store)
    with file.lock(), report_full_disk(store.root):
        (ledger, _leases), decisions = store.leased_ledger(), _decisions(store)
        contents = _contents(store, ledger, decisions)
        draft, stages = file.draft(patching=False), Stages(store.root, ledger.find().stages)
        with _connect(store, ledger, decisions) as connection:
            _add_curated(connection, Current(store, ledger.find()), SEARCHED)
            with file.replaced(draft, connection, stages, contents):
                return file.path


def connect_to(store: Store, ledger: Ledger) -> Connection:
    return _connect(store, ledger, _decisions(store))


def _connect(store: Store, ledger: Ledger, decisions: pa.Table) -> Connection:
    current = Current(store, ledger.find())
    connection = connect(store, ledger, decisions, KnowledgeDigests(current).digests)
    connection.from_arrow(made_places(current)).insert_into("rankings")
    if "retype" in decisions["action"].to_pylist() and (rows := corrected_types(current)):
        connection.executemany("INSERT INTO corrected_types VALUES (?, ?, ?, ?, ?)", rows)
    return connection


def _add_curated(connection: Connection, current: Current, named: set[str]) -> None:
    """Fill those of the `SEARCHED` tables that are named."""
    if not named & SEARCHED:
        return
    from kgcopy.market import tables
    from kgcopy.market.view import View

    view = View(current, DecisionFile(current.store.root).curation())
    if "curated_shelves" in named and (rows := tables.curated_shelves(view)):
        columns = connection.table("curated_shelves").columns
        connection.from_arrow(pa.Table.from_pylist(rows).select(columns)).insert_into("curated_shelves")
    if named & FROM_PRODUCT_TAGS:
        connection.from_arrow(tables.product_tags(view)).insert_into("product_tags")


def _contents(store: Store, ledger: Ledger, decisions: pa.Table) -> str:
    state = (ledger.current, max(ledger.snapshots), len(Log(store.runs)), decisions.to_pydict())
    return hashlib.sha256(repr(state).encode()).hexdigest()


def _decisions(store: Store) -> pa.Table:
    """A slip in the curation file must not stop a nightly job, or the queries about everything else."""
    try:
        return DecisionFile(store.root).table()
    except InputError as error:
        logger.warning("The decisions table is left empty: %s", error)
        return DecisionFile(store.trash).table()
