import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from kgcopy import InputError
from kgcopy.runtime import tasks
from kgcopy.runtime.spool import MOST_PARTS, Spool
from warehouse.store.runs import regrouped

UNTIL_KILLED = """
import sys, time
from kgcopy.cli import main
from kgcopy.runtime import tasks
tasks.FEW, tasks.PART["cpu"] = 0, 4
tasks._unpacked = lambda _: time.sleep(600)  # its workers land the first shards, and it never finishes
main(sys.argv[1:])
"""


@pytest.fixture
def products(built, write_rows):
    return write_rows("products.jsonl", built.sql("SELECT id, title FROM products ORDER BY id LIMIT 200").to_pylist())


@pytest.fixture
def expected(workspace, products, monkeypatch):
    """What one process writes. After it, every request goes in small shards."""
    rows = shown(workspace.write(input=products))
    monkeypatch.setattr(tasks, "FEW", 0)
    monkeypatch.setitem(tasks.PART, "cpu", 4)
    return rows


def shown(rows):
    return [(row.copy_id, row.id, row.title, row.copy, row.reason) for row in rows]


def landed(workspace, is_running):
    while not (shards := list(workspace.folder.joinpath("runs").glob("*.partial/shards/0*"))):
        assert is_running()
        time.sleep(0.005)
    return shards


def leftovers(workspace):
    return [path.name for path in workspace.folder.joinpath("runs").iterdir() if "." in path.name]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_killed_request_resumes_and_is_logged_once(workspace, products, expected, caplog):
    command = [sys.executable, "-c", UNTIL_KILLED, "write", "--workspace", workspace.folder, "--input", products]
    with subprocess.Popen(command) as job:
        landed(workspace, lambda: job.poll() is None)
        job.kill()
    with caplog.at_level("INFO", "kgcopy"):
        assert shown(workspace.write(input=products)) == expected
    assert "Resuming" in caplog.text and not leftovers(workspace)
    assert workspace.sql("SELECT copies FROM runs WHERE kind = 'write'")["copies"].to_pylist() == [200, 200]


def test_a_cluster_that_loses_a_worker_writes_what_one_process_does(workspace, products, expected, cluster):
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(workspace.write, input=products, scheduler=cluster.address)
        shards = landed(workspace, lambda: not job.done())
        cluster.kill_worker()
        assert len(shards) < 12
        assert shown(job.result()) == expected
    assert not leftovers(workspace)


def test_twin_requests_at_once_are_two_runs(workspace, products, expected, monkeypatch):
    monkeypatch.setattr("kgcopy.runtime.shards.MOST_PROCESSES", 1)
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(lambda _: workspace.write(input=products), range(2))
    assert shown(first) == shown(second) == expected and first[0].run_id != second[0].run_id


def test_a_gpu_gets_one_worker_and_large_shards_but_no_composing(workspace, expected, monkeypatch):
    def run_shards(folder, make, shards, task, processes):
        raise InputError(f"{task.device}: {processes} for {len(shards)}")

    monkeypatch.setattr("kgcopy.runtime.shards.run_shards", run_shards)
    monkeypatch.setattr(tasks, "_finds_cuda", lambda: True)
    ways = {"auto: 1 for 1": {"raw": True}, "cuda: 1 for 1": {"raw": True, "device": "cuda"}, "None: 16 for 10": {}}
    for plan, controls in ways.items():
        with pytest.raises(InputError, match=plan):
            workspace.write(["亚麻衬衫"] * 64, **controls)


@pytest.mark.parametrize("count", [1, 30, 403])
def test_shards_hold_each_record_once_and_end_small(tmp_path, count):
    records = pa.table({"title": [str(row) for row in range(count)]})
    with (tmp_path / "spool").open("w+b") as file:
        spool = Spool(file, records.schema, regrouped([records[:7], records[7:]], 4), "cpu")
        shards = [shard["title"] for shard in spool]
    assert [title for shard in shards for title in shard] == records["title"].to_pylist()
    assert spool.sizes == sorted(map(len, shards), reverse=True)
    assert spool.sizes[0] <= 4 * MOST_PARTS["cpu"] and max(spool.sizes[-4:]) <= 4


def test_cuda_is_refused_where_there_is_none(workspace):
    if pytest.importorskip("torch").cuda.is_available():
        pytest.skip("this machine has CUDA")
    with pytest.raises(InputError, match="no CUDA"):
        workspace.write("亚麻衬衫", raw=True, device="cuda")
