import threading
from concurrent.futures import ThreadPoolExecutor

from kgcopy.web import live


def snapshot(client):
    return client.get("/api/status").json()["snapshot"]


def test_a_refresh_and_a_rollback_are_picked_up_with_no_failed_request(client, workspace, write_rows, eventually):
    first, seen, stop = snapshot(client), set(), threading.Event()
    query = {"tag": "zqx900露营灯", "raw": True}

    def keep_asking():
        while not stop.wait(0.02):
            answer = client.get("/api/recall", params=query).raise_for_status()
            has_new = any(match["id"] == "NEW1" for match in answer.json()["matches"])
            seen.add((int(answer.headers["Kgcopy-Snapshot"]) > first, has_new))

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            eventually(lambda: seen)
            workspace.refresh(catalog=write_rows("new.jsonl", [{"id": "NEW1", "title": "ZQX900露营灯"}]))
            eventually(lambda: len(seen) > 1 or asking.done())
            workspace.rollback()
            eventually(lambda: snapshot(client) == first)
        finally:
            stop.set()
        asking.result()
    assert seen == {(False, False), (True, True)}


def test_the_old_snapshot_serves_while_the_new_one_loads(client, monkeypatch):
    loading, release = threading.Event(), threading.Event()

    def load_slowly(workspace):
        loading.set()
        release.wait()
        return workspace

    monkeypatch.setattr(live, "_loaded", load_slowly)
    monkeypatch.setattr(live.Held, "is_stale", lambda self: not loading.is_set())
    try:
        assert loading.wait(60)
        assert client.get("/api/recall", params={"tag": "露营"}).status_code == 200
    finally:
        release.set()


def test_a_damaged_ledger_is_logged_and_shelves_go_on(client, workspace, caplog, eventually):
    (workspace.folder / "workspace.json").write_text("{")
    eventually(lambda: "Still serving" in caplog.text)
    assert client.get("/api/recall", params={"tag": "露营"}).status_code == 200
