import os
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pytest

from warehouse.store.packing import Log
from warehouse.store.runs import COPIES, logged_copies, new_run, save_run
from warehouse.store.stages import load_table

ONE_COPY = pa.Table.from_pylist([{"title": "亚麻衬衫", "copy": "透气。"}], COPIES)


@pytest.mark.skipif(os.name != "posix", reason="folders are synced only there")
@pytest.mark.parametrize("expected", [None, 1, 2])
def test_all_of_a_run_is_on_disk_before_it_has_its_name(tmp_path, monkeypatch, expected):
    synced = {}

    def fsync(descriptor):
        if not Log(tmp_path).folders():
            synced[os.fstat(descriptor).st_ino] = os.fstat(descriptor).st_mtime_ns, os.fstat(descriptor).st_size

    monkeypatch.setattr(os, "fsync", fsync)
    with new_run(tmp_path, "write") as folder:
        save_run(folder, "write", "default", {}, [ONE_COPY, ONE_COPY], expected)
    (run,) = Log(tmp_path).folders()
    statuses = [path.stat() for path in (run, *run.iterdir())]
    assert synced == {status.st_ino: (status.st_mtime_ns, status.st_size) for status in statuses}
    assert load_table(run, "run")["copies"].to_pylist() == [2]
    assert next(logged_copies(run, ["run_id", "copy_id"])).to_pydict() == {"run_id": [run.name] * 2, "copy_id": [0, 1]}


def test_a_run_that_cannot_be_synced_fails_and_leaves_nothing(tmp_path, monkeypatch):
    def fsync(_):
        raise OSError("the disk has failed")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="has failed"), new_run(tmp_path, "write") as folder:
        save_run(folder, "write", "default", {}, [ONE_COPY])
    assert not list(tmp_path.iterdir())


def test_runs_of_one_second_have_distinct_names(tmp_path, monkeypatch):
    """With six hex digits, 20,000 names would hold a dozen repeats."""
    monkeypatch.setattr("warehouse.store.runs.datetime", SimpleNamespace(now=lambda _: datetime(2026, 1, 1)))
    monkeypatch.setattr("warehouse.store.runs.sync_folder", lambda _: None)
    names = set()
    monkeypatch.setattr(Path, "mkdir", lambda *_, **__: None)
    monkeypatch.setattr(Path, "rename", lambda _, run: names.add(run.name))
    for _ in range(20_000):
        with new_run(tmp_path, "write"):
            pass
    assert len(names) == 20_000
