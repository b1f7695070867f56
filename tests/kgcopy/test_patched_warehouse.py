import shutil

import duckdb
import pytest

from kgcopy.tables.database import FROM_PRODUCT_TAGS, write_warehouse
from warehouse.sql import drafts
from warehouse.sql.saving import ROW_GROUP, is_fragmented
from warehouse.store.packing import Log
from warehouse.store.runs import save_run
from warehouse.store.stages import load_table

TENT = {"id": "new-1", "title": "全自动速开帐篷户外防雨加厚双人"}


@pytest.fixture
def rewrites(monkeypatch):
    """The times that a file was written from nothing."""
    calls, save = [], drafts.save_database
    monkeypatch.setattr(drafts, "save_database", lambda *given: calls.append(given) or save(*given))
    return calls


def everything(file):
    with duckdb.connect(file, read_only=True) as analyst:
        names = [name for (name,) in analyst.sql("select table_name from duckdb_tables()").fetchall()]
        names = set(names) - FROM_PRODUCT_TAGS  # made on request, which a job is not
        rows = {name: analyst.sql(f"select count(*), sum(hash(t)) from {name} as t").fetchall() for name in names}
        columns = "select table_name, column_name, data_type, comment from duckdb_columns() order by all"
        version = "select tags['storage_version'] from duckdb_databases() where path > ''"
        return rows, analyst.sql(columns).fetchall(), analyst.sql(version).fetchall()


def assert_as_if_written_anew(workspace):
    assert everything(workspace.folder / "warehouse.duckdb") == everything(write_warehouse(workspace.current.store))


def test_patches_follow_refreshes_runs_pruning_and_rollbacks(workspace, write_rows, rewrites, monkeypatch):
    monkeypatch.setattr("warehouse.store.snapshots.SNAPSHOTS_KEPT", 2)
    write_warehouse(workspace.current.store)
    products = workspace.sql("select id, title, price, sales, category, brand, shop from products").to_pylist()
    runs = workspace.current.store.runs
    for turn in range(3):
        (runs / f"write-{turn}").mkdir()
        save_run(runs / f"write-{turn}", "write", "default", {}, [load_table(Log(runs).folders()[0], "copies")[:3]])
        shutil.rmtree(runs / f"write-{turn - 1}", ignore_errors=True)
        changed = [products[turn] | {"price": 0.5}, products[9] | {"title": f"羊毛大衣{turn}"}, TENT]
        workspace.refresh(catalog=write_rows("all.jsonl", [*changed, *products[10 + turn :]]), replace=True)
    workspace.approve("露营")
    workspace.rollback()
    assert len(rewrites) == 1
    assert_as_if_written_anew(workspace)


def test_a_feed_for_every_product_is_a_patch(workspace, write_rows, rewrites, monkeypatch):
    monkeypatch.setattr("warehouse.store.changes.ROWS_AT_ONCE", 100)
    write_warehouse(workspace.current.store)
    ids = workspace.sql("select id from products")["id"].to_pylist()
    feed = [{"id": id, "price": 0.5, "stock": at % 2, "产地": "杭州"} for at, id in enumerate(ids)]
    workspace.refresh(catalog=write_rows("feed.jsonl", [*feed, TENT]))
    assert len(rewrites) == 1
    assert_as_if_written_anew(workspace)
    listed = "select count(*) n, count(*) filter ((became ->> 'price') = '0.5') m from changes where item = 'product'"
    assert workspace.sql(listed).to_pylist() == [{"n": len(ids) + 1, "m": len(ids)}]


@pytest.mark.parametrize("mishap", ["edited", "being edited", "cut short", "garbled"])
def test_nothing_that_befell_the_last_file_reaches_the_next(workspace, write_rows, mishap):
    shutil.rmtree(workspace.current.store.warehouses)
    file = write_warehouse(workspace.current.store).resolve()
    stored = file.read_bytes()
    with duckdb.connect(file) as analyst:
        if "edited" in mishap:
            analyst.execute("update pairs set copy = 'mine'; delete from links; create table mine as select 7")
        if mishap != "being edited":
            analyst.close()
        if "edited" not in mishap:
            file.write_bytes(stored[: drafts.HEADER_BYTES].ljust(len(stored) if mishap == "garbled" else 0, b"x"))
        workspace.refresh(catalog=write_rows("new.jsonl", [TENT]))
    assert_as_if_written_anew(workspace)


def test_a_table_that_has_lost_most_of_its_rows_is_due_for_compacting():
    with duckdb.connect() as db:
        db.execute(f"create table products as from range({3 * ROW_GROUP}); delete from products where range % 100 = 0")
        assert not is_fragmented(db, "products")
        db.execute("delete from products where range % 100 > 9")
        assert is_fragmented(db, "products")


def test_a_table_that_needs_more_memory_gets_it(workspace, monkeypatch):
    write_warehouse(workspace.current.store)
    monkeypatch.setattr("warehouse.sql.saving.MEMORY", "3MB")
    assert_as_if_written_anew(workspace)


def test_an_edit_made_while_the_file_is_copied_stays_out(workspace, write_rows, monkeypatch):
    shutil.rmtree(workspace.current.store.warehouses)
    file, copy = write_warehouse(workspace.current.store).resolve(), shutil.copyfile

    def copy_with_an_edit(source, target):
        with duckdb.connect(source) as analyst:
            analyst.execute("delete from pairs")
        copy(source, target)

    monkeypatch.setattr(shutil, "copyfile", copy_with_an_edit)
    workspace.refresh(catalog=write_rows("new.jsonl", [TENT]))
    assert drafts.was_edited(file.parent)
    assert_as_if_written_anew(workspace)
