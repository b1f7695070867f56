import csv
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from kgcopy import InputError, Workspace
from kgcopy.runtime import tasks

SHIRT, KETTLE = "亚麻衬衫男米色宽松翻领长袖", "不锈钢电热水壶家用保温"


@pytest.fixture(scope="module")
def shared(built, tmp_path_factory):
    """One copy for the tests that only add runs, so that the worker loads it once."""
    return Workspace(shutil.copytree(built.folder, tmp_path_factory.mktemp("writing") / "店铺"))


def clauses(copy):
    return set(copy.replace("。", "，").split("，")) - {""}


def test_copy_keeps_to_the_product_and_is_logged_with_its_settings(shared):
    shirt, kettle = shared.write([SHIRT, KETTLE], length=40)
    assert "衬衫" in shirt.copy
    assert not {"领", "袖", "穿"} & set(kettle.copy)
    assert all(36 <= len(row.copy) <= 44 and row.copy.endswith("。") and row.machine_written for row in (shirt, kettle))
    (run,) = shared.sql(f"SELECT * FROM runs WHERE run_id = '{shirt.run_id}'").to_pylist()
    assert (run["copies"], json.loads(run["settings"])["length"]) == (2, 40)
    attention = shared.attention(kettle.run_id, kettle.copy_id)
    assert "".join(attention.title_words) == KETTLE
    assert np.shape(attention.weights) == (len(attention.words), len(attention.title_words))
    assert np.allclose(np.sum(attention.weights, 1), 1, atol=1e-4)


def test_a_title_gets_the_same_copy_alone_in_company_and_from_any_thread(shared):
    together = [row.copy for row in shared.write([SHIRT, "", KETTLE])][::2]
    with ThreadPoolExecutor(4) as threads:
        assert [rows[0].copy for rows in threads.map(shared.write, [SHIRT, KETTLE] * 2)] == together * 2


@pytest.mark.parametrize(
    ("title", "reason"),
    [
        (" ", "no words"),
        ("！！！", "no words"),
        ("qzxv wkjh", "unsure"),
        ("中国移动话费充值100元", "not goods"),
        ("中华香烟硬盒", "regulated"),
        ("一次性手术贴膜", "regulated"),
    ],
)
def test_declines_say_why(shared, title, reason):
    (row,) = shared.write(title)
    assert (row.title, row.copy) == (title, None)
    assert reason in row.reason


def test_alternatives_share_no_clause(shared):
    copies = [re.sub("这件\\w*衬衫", "", row.copy) for row in shared.write(SHIRT, n=3)]
    assert len(copies) == 3
    assert len(set().union(*map(clauses, copies))) == sum(len(clauses(copy)) for copy in copies)


@pytest.mark.parametrize("style", [["复古"], ["学院风"], ["复古", "少女感"]])
def test_styles_show(shared, style):
    (row,) = shared.write(SHIRT, style=style)
    assert all(word in row.copy for word in style)


def test_childrens_goods_get_no_adult_wording_whatever_the_title_or_the_style(shared):
    (row,) = shared.write("儿童性感纯棉吊带女童背心", length=40)
    assert "性感" not in row.copy
    assert shared.write("儿童纯棉吊带女童背心", style="性感")[0].copy is None


def test_a_user_is_spoken_to(shared):
    assert "学生" in shared.write(SHIRT, user="学生")[0].copy
    assert "学生" not in shared.write(SHIRT)[0].copy


def test_kinds(shared):
    def copy(kind, title=SHIRT):
        return shared.write(title, kind=kind)[0].copy

    assert copy("short_title").endswith("衬衫")
    assert len(copy("short_highlight")) <= 22 < len(copy("long_highlight"))
    assert "亚麻" in copy("material")
    assert "翻领" not in copy("material")
    assert "保温" in copy("function", KETTLE)
    assert copy("brand") is None


def test_the_record_of_a_file_or_of_the_catalog_licenses_claims(shared, write_rows):
    rows = [
        {"id": "007", "title": "水杯", "brand": "AcMe", "attributes": "材质:陶瓷"},
        {"id": "8", "title": "杯" * 1_001},
    ]
    cup, overlong = shared.write(input=write_rows("cups.jsonl", rows))
    assert (cup.id, "AcMe" in cup.copy, "陶瓷" in cup.copy) == ("007", True, True)
    assert "1,000" in overlong.reason
    assert [row.id for row in shared.write(ids=["P0003", "P0001", "P0003"])] == ["P0003", "P0001", "P0003"]


def test_an_exports_footer_is_no_product(shared, write_rows):
    rows = [{"title": title} for title in (SHIRT, "！！！", KETTLE, "合计", "导出时间：2026-01-02")]
    assert [row.title for row in shared.write(input=write_rows("export.jsonl", rows))] == [SHIRT, "！！！", KETTLE]


def test_the_template_is_text_and_is_held_to_the_law(shared):
    (plain,), (framed,) = shared.write(SHIRT), shared.write(SHIRT, template="{.__} {{copy}}|{title}")
    assert framed.copy == f"{{.__}} {{{plain.copy}}}|{SHIRT}"
    assert "最" in shared.write(f"最好的{SHIRT}", template="{title}：{copy}")[0].reason


def test_the_workspaces_list_takes_effect_at_once(workspace):
    assert "亚麻" in workspace.write(SHIRT, length=80)[0].copy
    (workspace.folder / "forbidden.txt").write_text("亚麻\n", "utf-8")
    assert "亚麻" not in workspace.write(SHIRT, length=80)[0].copy


def test_free_decoding_is_guarded_and_raw_is_not(workspace):
    titles = workspace.sql("SELECT title FROM products ORDER BY id LIMIT 12")["title"].to_pylist()
    raw = [row.copy for row in workspace.write(titles, raw=True)]
    (workspace.folder / "forbidden.txt").write_text(raw[0][0], "utf-8")
    assert [row.copy for row in workspace.write(titles, raw=True)] == raw
    free = workspace.write(titles, decoding="free")
    assert all(row.reason or raw[0][0] not in row.copy for row in free)
    assert any(row.copy for row in free)
    assert len({row.copy for row in workspace.write(SHIRT, raw=True, n=2)}) == 2


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"aspect": "气味"}, "外观"),
        ({"user": "火星人"}, "学生"),
        ({"category": "航天"}, "女装"),
        ({"kind": "poem"}, "short_title"),
        ({"writer": "gpt"}, "default"),
        ({"style": "qzx"}, "复古"),
        ({"length": 5_000}, "200"),
        ({"length": 40.5}, "whole"),
        ({"n": 0}, "10"),
        ({"template": "好货"}, "{copy}"),
        ({"template": "{copy}{price}"}, "title"),
        ({"template": "全网最好：{copy}"}, "forbidden.txt"),
        ({"ids": "nope"}, "nope"),
        ({"titles": "杯" * 1_001}, "1,000"),
        ({"input": "missing.csv"}, "missing.csv"),
        ({"out": "copy.doc"}, "xlsx"),
        ({"device": "tpu"}, "cuda"),
    ],
)
def test_a_bad_request_says_what_would_do_and_logs_nothing(built, controls, message):
    before = set((built.folder / "runs").iterdir())
    with pytest.raises(InputError, match=message):
        built.write(**{"titles": SHIRT} | controls)
    assert set((built.folder / "runs").iterdir()) == before


def test_bulk_input_keeps_its_order_and_is_exported_as_machine_written(shared, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "FEW", 2)
    source, out = tmp_path / "商品.csv", tmp_path / "文案.csv"
    titles = [SHIRT, KETTLE, "=1+1"] * 3
    source.write_text("商品id,标题\n" + "".join(f"p{row},{title}\n" for row, title in enumerate(titles)), "utf-8")
    done = cli(shared, "write", "--input", source, "--out", out, "--json")
    assert [(row["id"], row["title"]) for row in done.rows] == [(f"p{row}", title) for row, title in enumerate(titles)]
    exported = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert [row["copy"] or None for row in exported] == [row["copy"] for row in done.rows]
    assert {(row["machine_written"], row["run_id"]) for row in exported} == {("True", done.rows[0]["run_id"])}
    assert cli(shared, "write", "--input", source, "--out", source).code == 2


def test_stale_copy_is_written_again_once(workspace, cli, write_rows):
    workspace.write(f"青岚{SHIRT}")
    workspace.refresh(knowledge=write_rows("k.jsonl", [{"name": "亚麻", "description": "亚麻是一种做衬衫的面料"}]))
    assert f"青岚{SHIRT}" in [row["title"] for row in cli(workspace, "write", "--stale", "--json").rows]
    assert cli(workspace, "write", "--stale", "--json").rows == []


def test_a_run_counts_its_alternatives(shared):
    rows = shared.write([SHIRT, ""], n=3)
    assert shared.sql(f"SELECT copies FROM runs WHERE run_id = '{rows[0].run_id}'")["copies"].to_pylist() == [4]


@pytest.mark.parametrize("run_id", ["", "..", "../runs", "write-1"])
def test_attention_is_read_only_from_a_run(built, run_id):
    with pytest.raises(InputError, match="no run"):
        built.attention(run_id, 0)
