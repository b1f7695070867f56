import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

from kgcopy import Workspace

PLACES = 9  # one request writes and eight wait


def test_a_stuck_writer_fills_its_own_queue_and_nothing_else(reader, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(Workspace, "write", lambda *_, **__: release.wait() and [])

    def write():
        return reader.post("/api/write", json={"titles": ["连衣裙"]})

    with ThreadPoolExecutor(PLACES + 1) as pool:
        writes = [pool.submit(write) for _ in range(PLACES + 1)]
        try:
            refused = next(as_completed(writes, timeout=60)).result()
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            for path in ("recall?tag=露营", "tags?top=1", "review"):
                assert reader.get(f"/api/{path}").status_code == 200
        finally:
            release.set()
    assert sorted(each.result().status_code for each in writes) == [200] * PLACES + [503]
    assert write().status_code == 200
