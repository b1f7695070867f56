import random
import shutil
import threading
import time

import duckdb
import pytest

from kgcopy import InputError, Workspace
from kgcopy.pipeline import catalog_stages, jobs, sharding, title_stage
from kgcopy.runtime import shards as running
from knowledge.linking.titles import LinkedTitles
from warehouse.store.parts import part_folders

TABLES = ["products", "links", "shelves"]


@pytest.fixture
def products(built):
    return built.sql("select id, title, price, category, brand from products order by id").to_pylist()


@pytest.fixture
def renamed(products, write_rows):
    return write_rows("renamed.jsonl", [row | {"title": row["title"] + "包邮"} for row in products])


@pytest.fixture
def in_one_piece(built, renamed, tmp_path):
    other = Workspace(shutil.copytree(built.folder, tmp_path / "one piece"))
    other.refresh(catalog=renamed, replace=True, force=True)
    return contents(other)


def contents(workspace):
    stages = workspace.current.stages
    index = {path.name: path.read_bytes() for path in stages["index"].iterdir()}
    tables = [workspace.sql(f"from {table} order by all").to_pylist() for table in TABLES]
    with duckdb.connect(workspace.folder / "warehouse.duckdb", read_only=True) as analyst:
        assert [analyst.sql(f"from {table} order by all").to_arrow_table().to_pylist() for table in TABLES] == tables
    assert not [*workspace.folder.glob("stages/*.partial"), *workspace.folder.glob("stages/*/shards*")]
    return index, tables, LinkedTitles.load(stages["titles"])


def test_a_small_refresh_starts_no_process(workspace, renamed, monkeypatch):
    monkeypatch.setattr("kgcopy.runtime.workers.ProcessPoolExecutor", None)
    assert workspace.refresh(catalog=renamed)["relinked"] > 1000


def test_an_interrupted_refresh_makes_no_shard_twice(workspace, renamed, in_one_piece, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setattr(sharding, "SHARD", 400)
    submitted, submit = [], running.Workers.submit
    monkeypatch.setattr(running.Workers, "submit", lambda *call: submitted.append(call[3]) or submit(*call))

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(catalog_stages, "assemble_index", interrupt)
        workspace.refresh(catalog=renamed, replace=True, force=True)
    assert (len(workspace.history()), len(submitted)) == (1, 6)
    workspace.refresh(catalog=renamed, replace=True, force=True)
    assert len(submitted) == 6
    assert contents(workspace) == in_one_piece


def test_a_cluster_that_loses_a_worker_gives_what_one_process_does(
    workspace, renamed, in_one_piece, cluster, cli, monkeypatch
):
    monkeypatch.setattr(sharding, "SHARD", 50)
    monkeypatch.setattr("kgcopy.runtime.workers.ProcessPoolExecutor", None)
    landed, ended = [], threading.Event()

    def kill_mid_run():
        while not (landed or ended.is_set()):
            landed.extend(workspace.folder.glob("stages/titles-*.partial/shards-*/0*"))
            time.sleep(0.005)
        cluster.kill_worker()

    killer = threading.Thread(target=kill_mid_run)
    killer.start()
    result = cli(workspace, "refresh", "--catalog", renamed, "--replace", "--force", "--scheduler", cluster.address)
    ended.set()
    killer.join()
    assert result.code == 0, result.err
    assert 0 < len(landed) < len(part_folders(workspace.current.stages["titles"]))
    assert contents(workspace) == in_one_piece


def test_a_bad_scheduler_stops_a_job_before_any_work(inputs, tmp_path):
    with pytest.raises(InputError, match=r"scheduler"):
        Workspace(tmp_path / "new").build(**inputs, scheduler=" ")
    assert not (tmp_path / "new").exists()


def test_many_small_refreshes_leave_few_parts_and_equal_one_refresh(
    workspace, built, products, write_rows, tmp_path, monkeypatch
):
    monkeypatch.setattr(title_stage, "THIN_PARTS_KEPT", 2)
    monkeypatch.setattr(sharding, "SHARD", 1000)
    chance, catalog = random.Random(1), {row["id"]: row for row in products}
    for turn in range(4):
        edits = [{"title": chance.choice(products)["title"]}, {"price": turn}, {"category": "宠物"}, {"id": f"n{turn}"}]
        changed = [chance.choice(products) | edit for edit in edits]
        catalog |= {row["id"]: row for row in changed}
        workspace.refresh(catalog=write_rows("changed.jsonl", changed))
    assert len(part_folders(workspace.current.stages["titles"])) <= 3
    del catalog[products[0]["id"]]
    whole = write_rows("whole.jsonl", catalog.values())
    assert workspace.refresh(catalog=whole, replace=True, force=True)["relinked"] == 0

    monkeypatch.undo()
    monkeypatch.setattr(catalog_stages, "is_index_current", lambda stages: False)
    monkeypatch.setattr(jobs, "Reuse", None)
    afresh = Workspace(shutil.copytree(built.folder, tmp_path / "afresh"))
    assert afresh.refresh(catalog=whole, replace=True, force=True)["relinked"] == len(catalog)
    assert contents(workspace) == contents(afresh)
