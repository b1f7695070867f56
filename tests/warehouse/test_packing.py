import pyarrow as pa
import pytest

from warehouse.errors import InputError
from warehouse.store import packing, runs
from warehouse.store.packing import Log, pack_runs
from warehouse.store.runs import COPIES, logged_copy, new_run, save_run
from warehouse.store.stages import load_table


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Log a run of one copy, and pack after every second."""
    monkeypatch.setattr(packing, "FEWEST_PACKED", 2)
    monkeypatch.setattr(runs, "FEWEST_PACKED", 1)

    def log(copy):
        with new_run(tmp_path, "write") as folder:
            save_run(folder, "write", "default", {}, [pa.Table.from_pylist([{"copy": copy}], COPIES)])
        return folder.stem

    return log


def logged(folder):
    return sorted(copy for run in Log(folder).folders() for copy in load_table(run, "copies")["copy"].to_pylist())


def test_every_run_is_held_once_in_few_folders_and_is_found_by_its_id(log, tmp_path, monkeypatch):
    ids = {}
    for number in range(23):
        ids[f"{number:02}"] = log(f"{number:02}")
        assert logged(tmp_path) == list(ids)
    assert (len(Log(tmp_path)), len(Log(tmp_path).folders())) == (23, 4)  # 16, 4, 2 and 1
    monkeypatch.setattr(packing, "GRACE_SECONDS", -1)
    pack_runs(tmp_path)
    assert sum(path.is_dir() for path in tmp_path.iterdir()) == 4
    assert all(logged_copy(tmp_path, id, 0, ["copy"]) == {"copy": copy} for copy, id in ids.items())
    with pytest.raises(InputError, match="no run"):
        logged_copy(tmp_path, "../runs", 0, ["copy"])


def test_a_damaged_run_is_named_and_costs_no_other(log, tmp_path):
    broken = log("a")
    (tmp_path / broken / "copies.parquet").write_bytes(b"PAR1 cut")
    for copy in "bcd":
        log(copy)
    assert logged(tmp_path) == list("bcd")
    assert [broken in damage for damage in Log(tmp_path).damaged] == [True]
    with pytest.raises(InputError, match=r"copies\.parquet is damaged"):
        logged_copy(tmp_path, broken, 0, ["copy"])


def test_a_short_log_holds_its_runs_alone_whichever_request_looks_at_it(log, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "FEWEST_PACKED", 4)
    ids = {log(copy) for copy in "abc"}
    assert {path.name for path in tmp_path.iterdir()} == ids
