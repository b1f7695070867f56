import csv
import json
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient

from kgcopy import InputError, Workspace
from kgcopy.web.app import create_app

FAULTY = "进口头层牛皮，出门随手一背就走，装书装伞都好拿。"


@pytest.fixture
def empty(tmp_path):
    return Workspace(tmp_path / "none")


def test_a_typed_copy_is_checked_with_no_workspace_and_nothing_heavy(empty):
    script = "import sys; from kgcopy.cli import main; main(sys.argv[1:]); print({'torch', 'pyarrow'} & {*sys.modules})"
    arguments = ["--workspace", empty.folder, "--json", "check", FAULTY, "--title", "帆布包"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, encoding="utf-8", check=True)
    row, loaded = done.stdout.splitlines()
    result = json.loads(row)
    found = [(finding["text"], finding["rule"], finding["start"]) for finding in result["findings"]]
    assert found == [("进口", "origin", 0), ("头层牛皮", "material", 2)]
    assert (result["ok"], result["repaired"]) == (False, "出门随手一背就走，装书装伞都好拿。")
    assert loaded == "set()" and not empty.folder.exists()


def test_a_files_rows_line_up_and_only_columns_about_the_product_count(empty, cli, tmp_path):
    rows = [
        ["商品ID", "商品标题", "文案", "材质", "防水", "审核意见"],
        ["007", "单肩包", "牛皮单肩包", "牛皮", "", ""],
        ["007", "单肩包", "牛皮单肩包", "帆布", "", "不该写牛皮单肩包"],
        ["8", "单肩包", "", "", "", ""],
        ["9", "单肩包", "防水的包", "", "否", ""],
    ]
    (path := tmp_path / "文案.csv").write_text("\n".join(map(",".join, rows)), "gbk")
    found = cli(empty, "check", "--input", path, "--json").rows
    told = [(row["id"], [finding["rule"] for finding in row["findings"]]) for row in found]
    assert told == [("007", []), ("007", ["material"]), ("8", ["length"]), ("9", ["denied"])]
    assert "1 of 4 copies pass" in cli(empty, "check", "--input", path, "--out", tmp_path / "out.csv").err
    exported = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert exported[1]["findings"].startswith("[material] 牛皮")
    assert "which the record denies" in cli(empty, "check", "--input", path).out


def test_records_are_given_as_mappings(empty):
    records = [{"title": "冲锋衣", "attributes": {"防水": answer}, "copy": "防水冲锋衣"} for answer in ("是", "否")]
    assert [(result.id, result.ok) for result in empty.check(records=records)] == [("1", True), ("2", False)]


@pytest.mark.parametrize(
    ("given", "hint"),
    [({"copies": "好看"}, "--title"), ({"title": "裙"}, "--column"), ({"records": [{"title": "裙"}]}, "keys")],
)
def test_a_copy_and_its_record_go_together(empty, given, hint):
    with pytest.raises(InputError, match=hint):
        empty.check(**given)


def test_a_workspace_adds_its_forbidden_words_and_its_brands(workspace, empty):
    (workspace.folder / "forbidden.txt").write_text("神器、收腰", "utf-8")
    (result,), (alone,) = (each.check("棠屿收腰连衣裙", title="收腰连衣裙") for each in (workspace, empty))
    assert [finding.rule for finding in result.findings] == ["brand", "forbidden"] and alone.ok


def test_the_server_checks_without_a_build(empty):
    with TestClient(create_app(empty), "http://127.0.0.1:8000") as client:
        body = {"records": [{"id": 5, "title": "帆布包", "copy": FAULTY}], "title": "帆布包", "copies": ["帆布包"]}
        typed, given = client.post("/api/check", json=body).json()
        assert typed["ok"] and given["id"] == "5" and given["findings"][0]["text"] == "进口"
        assert client.post("/api/check", json={"input": ["copies.csv"]}).status_code in (400, 422)
        assert "kgcopy demo" in client.get("/api/tags").text
