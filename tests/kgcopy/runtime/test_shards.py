import os
import socket
import sys
import time

import cloudpickle
import pytest

from kgcopy.runtime.landing import land_shard
from kgcopy.runtime.resuming import resumable
from kgcopy.runtime.shards import AHEAD, run_shards, using_scheduler
from warehouse.errors import InputError, JobError
from warehouse.store.atomic import draft_beside
from warehouse.store.packing import Log


@pytest.fixture(autouse=True)
def by_value():
    """Workers cannot import this module."""
    cloudpickle.register_pickle_by_value(sys.modules[__name__])


def square(folder, number, broken=None, seconds=0):
    (folder / "square").write_text("half written")
    if number == broken:
        os._exit(9)
    time.sleep(seconds)
    (folder / "square").write_text(str(number**2))
    (folder / "process").write_text(str(os.getpid()))


def cube(folder, number):
    (folder / "process").write_text(str(os.getpid()))


def read(folders, name="square"):
    return [int((folder / name).read_text()) for folder in folders]


def test_a_rerun_makes_only_the_shards_that_a_crash_left_unfinished(tmp_path):
    with pytest.raises(JobError, match="worker process died"):
        list(run_shards(tmp_path, square, range(6), 3, processes=1))
    first = read(sorted(tmp_path.iterdir()), "process")
    folders = list(run_shards(tmp_path, square, range(6)))
    assert read(folders) == [0, 1, 4, 9, 16, 25] and sorted(tmp_path.iterdir()) == folders
    assert [process in first for process in read(folders, "process")] == [True] * 3 + [False] * 3


def test_work_in_flight_is_bounded(tmp_path):
    shards = run_shards(tmp_path, square, range(1_000), processes=1)
    next(shards)
    time.sleep(0.2)
    shards.close()
    assert len(list(tmp_path.iterdir())) <= AHEAD


def test_a_machine_that_is_short_of_memory_gets_one_process(tmp_path, monkeypatch):
    monkeypatch.setattr("kgcopy.runtime.shards.BYTES_A_PROCESS", 1 << 60)
    assert len(set(read(run_shards(tmp_path, square, range(6), None, 0.05), "process"))) == 1


def test_a_shard_that_is_made_twice_lands_once(tmp_path):
    for number in (2, 3):
        land_shard(tmp_path, tmp_path / "shard", square, number)
    assert read([tmp_path / "shard"]) == [4]


def test_a_worker_that_cannot_see_the_workspace_says_so(tmp_path):
    with pytest.raises(InputError, match="same path on every machine"):
        land_shard(tmp_path / "unmounted" / "drafts", tmp_path / "unmounted" / "shard", square, 2)


def test_a_folder_outlives_only_an_interrupted_job_and_twins_get_their_own(tmp_path):
    with pytest.raises(KeyboardInterrupt), resumable(tmp_path, "job", 1) as first:
        (first / "shard").touch()
        raise KeyboardInterrupt
    with resumable(tmp_path, "job", 2) as other:
        assert not any(other.iterdir())
    with resumable(tmp_path, "job", 1) as again, resumable(tmp_path, "job", 1) as twin:
        assert (again / "shard").exists() and not any(twin.iterdir())
    assert not any(tmp_path.iterdir())


def test_shards_that_nobody_came_back_for_are_deleted(tmp_path):
    with pytest.raises(KeyboardInterrupt), resumable(tmp_path, "job", 1) as abandoned:
        (abandoned / "shard").touch()
        raise KeyboardInterrupt
    with resumable(tmp_path, "job", 2) as slow:
        for folder in (abandoned / "shard", abandoned, slow):
            os.utime(folder, (0, 0))
        with resumable(tmp_path, "job", 3):
            assert slow.exists() and not abandoned.exists()


def test_a_job_that_fails_at_once_or_is_killed_as_it_tidies_up_leaves_no_run(tmp_path):
    draft_beside(tmp_path / "job").mkdir()
    assert Log(tmp_path).folders() == []
    with pytest.raises(InputError), resumable(tmp_path, "job", 1):
        raise InputError
    assert not any(tmp_path.iterdir())


def test_a_cluster_keeps_jobs_apart_and_gives_up_once_its_scheduler_has_gone(tmp_path, bare_cluster, monkeypatch):
    monkeypatch.setattr("kgcopy.runtime.cluster.WORKERLESS_SECONDS", 1)
    monkeypatch.setattr("kgcopy.runtime.cluster.CONNECT_SECONDS", 2)
    address = bare_cluster.address
    with pytest.raises(JobError, match="has no workers"), using_scheduler(address):
        pass
    monkeypatch.setattr("kgcopy.runtime.cluster.WORKERLESS_SECONDS", 10)
    bare_cluster.add_workers(1, threads=2)
    with using_scheduler(address):
        squares = list(run_shards(tmp_path / "squares", square, range(8), None, 0.05))
        cubes = list(run_shards(tmp_path / "cubes", cube, range(1)))
        assert read(squares) == [number**2 for number in range(8)]
        assert len(set(read(squares, "process"))) == 2 and read(cubes, "process")[0] not in read(squares, "process")

        shards = run_shards(tmp_path / "more", square, range(100), None, 0.05)
        next(shards)
        bare_cluster.kill(bare_cluster.scheduler)
        with pytest.raises(JobError, match="stopped answering"):
            list(shards)


def test_an_address_where_no_scheduler_answers_is_refused(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("kgcopy.runtime.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "tcp://127.0.0.1:port", ""):
            with pytest.raises(InputError, match=r"No Dask scheduler answers|is empty"), using_scheduler(address):
                pass


def test_without_dask_the_error_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "kgcopy.runtime.cluster", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"kgcopy\[cluster\]"), using_scheduler("tcp://127.0.0.1:1"):
        pass
