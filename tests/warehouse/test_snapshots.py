import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from warehouse.errors import InputError
from warehouse.store import pruning
from warehouse.store.pruning import prune
from warehouse.store.snapshots import FORMAT, SNAPSHOTS_KEPT, OpenSnapshot, Store
from warehouse.store.stages import make_stage

READER = """
import sys, pathlib, warehouse.store.snapshots
store, number = warehouse.store.snapshots.Store(pathlib.Path(sys.argv[1])), 0
print(flush=True)
while number < 60:
    opened = store.open()
    number = opened.snapshot.number
    assert {(stage / "text").read_text() for stage in opened.stages.values()} == {str(number)}
"""


def write(folder, number):
    (folder / "text").write_text(str(number))


def publish(store, times=1):
    for _ in range(times):
        with store.job():
            number = max(store.ledger().snapshots, default=0) + 1
            stages = {name: f"stages/{make_stage(store.stages, name, write, number).name}" for name in "ab"}
            store.save(store.ledger().with_new("test", stages, {}))
            prune(store)


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "店铺")
    publish(store)
    return store


def test_old_snapshots_go_once_their_last_reader_has(store):
    reader = store.open()
    first = reader.stages["a"]
    publish(store, SNAPSHOTS_KEPT + 1)
    assert (first / "text").read_text() == "1"
    del reader
    publish(store)
    assert not first.exists()
    assert len(list(store.stages.iterdir())) == 2 * SNAPSHOTS_KEPT


def test_a_dead_readers_lease_keeps_nothing(store):
    (store.readers / "1-dead.lock").parent.mkdir(exist_ok=True)
    (store.readers / "1-dead.lock").touch()
    publish(store, SNAPSHOTS_KEPT)
    assert len(list(store.stages.iterdir())) == 2 * SNAPSHOTS_KEPT
    assert not list(store.readers.iterdir())


def test_a_reader_that_jobs_overtake_gets_the_current_snapshot(store):
    seen = store.current()
    publish(store, SNAPSHOTS_KEPT)
    assert OpenSnapshot(store, seen).snapshot == store.current()


def test_readers_in_threads_and_processes_see_no_mix_and_no_error(store):
    def read():
        number = 0
        while number < 60:
            opened = store.open()
            number = opened.snapshot.number
            assert {(stage / "text").read_text() for stage in opened.stages.values()} == {str(number)}

    with subprocess.Popen([sys.executable, "-c", READER, store.root], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        with ThreadPoolExecutor(1) as threads:
            reading = threads.submit(read)
            publish(store, 59)
        reading.result()
    assert process.returncode == 0


def test_rollback_goes_to_the_parent_or_any_kept_snapshot(store):
    publish(store, SNAPSHOTS_KEPT)
    store.save(store.ledger().rolled_back(2))
    with pytest.raises(InputError, match="Snapshot 1 is not kept"):
        store.ledger().rolled_back()
    publish(store)
    store.save(store.ledger().rolled_back())
    assert (store.open().stages["a"] / "text").read_text() == "2"


def test_an_interrupted_jobs_work_waits_a_week_for_the_rerun(store):
    def interrupted(folder):
        (folder / "checkpoint").touch()
        raise KeyboardInterrupt

    finished, draft = make_stage(store.stages, "corpus", write, 0), store.root / ".draft-export.csv"
    draft.touch()
    with pytest.raises(KeyboardInterrupt):
        make_stage(store.stages, "writer", interrupted)
    publish(store)
    (checkpoint,) = store.stages.glob("writer-*/checkpoint")
    assert finished.exists() and draft.exists()

    for path in store.root.rglob("*"):
        os.utime(path, (0, 0))
    publish(store)
    assert not (checkpoint.exists() or finished.exists() or draft.exists())
    assert (store.root / store.ledger().find(1).stages["a"]).exists()


def test_the_history_is_bounded(store, monkeypatch):
    monkeypatch.setattr(pruning, "HISTORY_KEPT", 6)
    publish(store, 8)
    assert list(store.ledger().snapshots) == [4, 5, 6, 7, 8, 9]


def test_a_moved_workspace_goes_on(store, tmp_path):
    moved = Store(shutil.move(store.root, tmp_path / "elsewhere"))
    publish(moved)
    assert (moved.root / moved.ledger().find(1).stages["a"] / "text").read_text() == "1"


@pytest.mark.parametrize(("text", "message"), [(json.dumps({"format": FORMAT + 1}), "Upgrade"), ("[", "damaged")])
def test_a_newer_or_damaged_workspace_is_refused_and_left_alone(store, text, message):
    (store.root / "workspace.json").write_text(text)
    for use in (store.open, lambda: publish(store)):
        with pytest.raises(InputError, match=message):
            use()
    assert (store.root / "workspace.json").read_text() == text


def test_a_folder_of_other_things_is_never_pruned(tmp_path):
    (tmp_path / "stages").mkdir()
    with pytest.raises(InputError, match="no workspace"):
        publish(Store(tmp_path))


def test_a_folder_that_cannot_be_made_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--workspace"), Store(tmp_path / "file" / "shop").job():
        pass
