from pathlib import Path

import pytest

from kgcopy.web import guard, uploads


def send(client, name, text):
    return client.post("/api/uploads", params={"name": name}, content=text.encode()).json()["upload"]


def ended(client, job, eventually):
    eventually(lambda: client.get(f"/api/jobs/{job['id']}").json()["state"] != "running")
    return client.get(f"/api/jobs/{job['id']}").json()


@pytest.mark.parametrize(
    ("name", "text", "columns", "read"),
    [
        (
            "a.csv",
            "导出于今天\n商品名称,价格,成本\n帐篷,99,50\n",
            {},
            {"商品名称": "title", "价格": "price", "成本": None},
        ),
        ("a.csv", "名称,价格,到手\n帐篷,99,89\n", {"price": "到手"}, {"名称": "title", "价格": None, "到手": "price"}),
        ("a.csv", "名称,价格\n帐篷,99\n", {"price": ""}, {"名称": "title", "价格": None}),
        ("a.csv", "商品id,库存\nP1,0\n", {}, {"商品id": "id", "库存": "stock"}),
        ("a.jsonl", '{"title": "帐篷", "price": 99}\n', {}, {"title": "title", "price": "price"}),
    ],
)
def test_a_preview_shows_how_each_column_would_be_read(reader, name, text, columns, read):
    preview = reader.post("/api/uploads/preview", json={"upload": send(reader, name, text), "columns": columns}).json()
    assert {it["key"]: it["field"] for it in preview["columns"]} == read
    assert all(len(it["cells"]) == 1 for it in preview["columns"])


def test_an_upload_stays_in_its_folder_and_old_ones_go(reader):
    kept = reader.app.state.service.uploads
    path = kept.path(first := send(reader, "../../空 表.csv", ""))
    assert path.resolve().parents[1] == Path(kept._root.name).resolve()
    refusal = reader.post("/api/uploads/preview", json={"upload": first}).json()
    assert refusal["error_zh"].startswith("_.._空_表.csv 里没有数据")
    for _ in range(uploads.UPLOADS_KEPT):
        send(reader, "a.csv", "")
    assert not path.exists()
    assert reader.post("/api/jobs/load", json={"upload": first}).status_code == 400


def test_an_upload_has_a_limit_of_its_own(reader, monkeypatch):
    monkeypatch.setattr(guard, "UPLOAD_BYTES", limit := 2 * guard.BODY_BYTES)
    bodies = [b" " * limit, b" " * (limit + 1), iter([b" " * limit, b" "])]
    assert [reader.post("/api/uploads?name=a", content=body).status_code for body in bodies] == [200, 413, 413]


def test_a_refused_or_stopped_job_changes_nothing(client, workspace, eventually):
    loading = {"upload": send(client, "few.csv", "商品名称\n露营帐篷\n"), "replace": True}
    refused = ended(client, client.post("/api/jobs/load", json=loading).json(), eventually)
    assert (refused["state"], refused["needs_force"]) == ("failed", True)
    assert "没有做任何改动" in refused["error_zh"]
    forced = client.post("/api/jobs/load", json=loading | {"force": True}).json()
    assert [job["id"] for job in client.get("/api/jobs").json()] == [forced["id"]]
    assert client.post(f"/api/jobs/{forced['id']}/stop").json()["state"] == "stopped"
    assert len(workspace.history()) == 1
