import csv
import re
import shutil
from concurrent.futures import Future
from contextlib import contextmanager
from unittest.mock import patch

import pytest
import torch

from kgcopy import ReadOptions, Workspace
from kgcopy.ads import jobs
from kgcopy.runtime.models import DEMO, SAMPLE
from kgcopy.runtime.workers import Workers

TITLE, BODY = "山屿帆布双肩包 复古 简约 新款", "帆布材质，独立夹层，防泼水。适合旅行。"
CLICKS = SAMPLE / "simulated_clicks.csv"


@contextmanager
def without_workers():
    """Each new worker spends seconds on importing torch, so only tuning and writing are shown to run in one."""

    def submit(self, function, *arguments):
        (done := Future()).set_result(function(*arguments))
        return done

    torch.set_num_threads(1)
    with patch.object(Workers, "submit", submit):
        yield


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A workspace with no build."""
    folder = tmp_path_factory.mktemp("ads")
    (folder / "ads.csv").write_bytes(b"".join((SAMPLE / "ads.csv").read_bytes().splitlines(True)[:200]))
    workspace = Workspace(folder / "我的 广告")
    with without_workers():
        workspace.train_ads(folder / "ads.csv", size="tiny", epochs=2)
    workspace.train_clicks(CLICKS)
    return workspace


def test_a_typed_page_gets_ranked_alternatives_and_a_run(trained, cli):
    rows = cli(trained, "ads", "write", TITLE, "--body", BODY, "--n", 3, "--writer", "ads", "--json").rows
    assert len(rows) > 1
    assert all("双肩包" in row["ad_title"] + row["ad_body"] and row["machine_written"] for row in rows)
    assert [row["predicted_ctr"] for row in rows] == sorted((row["predicted_ctr"] for row in rows), reverse=True)
    _, words, weights = vars(trained.attention(rows[0]["run_id"], 0)).values()
    assert len(weights) == len(words) > 0


def test_the_click_model_chooses_among_composed_ads(trained):
    every = trained.write_ads(TITLE, body=BODY, n=4)
    assert trained.write_ads(TITLE, body=BODY)[0].predicted_ctr == max(ad.predicted_ctr for ad in every)
    assert len({ad.predicted_ctr for ad in every}) > 1


def test_a_file_is_guarded_and_exported_in_order(trained, cli, write_rows, tmp_path):
    titles = ["顶级雨伞 全网第一", "!!!", "中华香烟 硬盒 整条", "青禾保温杯", "婴儿奶粉"]
    pages = write_rows("pages.jsonl", [{"page_title": title, "page_body": "顶级品质，轻便。"} for title in titles])
    assert cli(trained, "ads", "write", "--input", pages, "--out", tmp_path / "广告.csv").code == 0
    rows = list(csv.DictReader((tmp_path / "广告.csv").read_text("utf-8-sig").splitlines()))
    assert [row["title"] for row in rows] == titles
    assert ["no words" in rows[1]["reason"], "regulated" in rows[2]["reason"]] == [True, True]
    assert "regulated" in rows[4]["reason"]
    written = "".join(row["ad_title"] + row["ad_body"] for row in rows)
    assert "保温杯" in written
    assert not [word for word in ("顶级", "第一", "不锈钢", "防漏", "防晒") if word in written]


def test_texts_are_ranked_by_the_click_model(trained, cli, tmp_path):
    (tmp_path / "texts.txt").write_text("山屿帆布双肩包\n旅行就选防泼水双肩包\n", "utf-8")
    rows = cli(trained, "ads", "score", "--input", tmp_path / "texts.txt", "--json").rows
    assert [row["rank"] for row in rows] == [2, 1]
    assert rows[1]["predicted_lift"] == trained.score_ads(rows[1]["text"])[0].predicted_lift > 1


def test_scores_keep_their_ids_and_blank_rows(trained, tmp_path):
    (tmp_path / "ads.csv").write_text("创意ID,创意标题\nA1,山屿帆布双肩包\nA2,\nA3,旅行就选防泼水双肩包\n", "utf-8")
    rows = trained.score_ads(input=tmp_path / "ads.csv", out=tmp_path / "scores.csv")
    assert [(row.id, row.rank) for row in rows] == [("A1", 2), ("A2", None), ("A3", 1)]


@without_workers()
def test_a_clause_that_denies_is_neither_reversed_nor_half_copied(trained):
    for title, body in (("木棉里亚麻四件套", "亚麻材质，请勿机洗。"), ("青禾保温杯", "长效锁温，没有弹跳杯盖。")):
        (ad,) = trained.write_ads(title, body=body, writer="ads")
        assert ad.ad_title or ad.ad_body
        assert not re.search("(?<!勿)机洗|(?<!没有)弹跳|，。", f"{ad.ad_title} {ad.ad_body}")


def test_a_tuned_ad_writer_is_published_beside_the_first(trained, cli, tmp_path):
    workspace = Workspace(shutil.copytree(trained.folder, tmp_path / "copy"))
    (report,) = cli(workspace, "ads", "tune", "--pages", 10, "--epochs", 1, "--json").rows
    assert report["writer"] == "ads-tuned"
    assert workspace.write_ads(TITLE, body=BODY, writer="ads-tuned", raw=True)[0].ad_body
    assert workspace.current.stages["model:writer:ads"].name == trained.current.stages["model:writer:ads"].name


@without_workers()
def test_the_builds_writer_is_tuned_and_train_takes_the_preset(workspace, cli):
    workspace.train_clicks(CLICKS)
    workspace.tune("default", "keen", pages=4, epochs=1)
    assert cli(workspace, "train", "ads", "--size", "tiny", "--epochs", 1).code == 0
    for writer in ("keen", "ads"):
        assert workspace.write("羊毛大衣", writer=writer, raw=True)[0].copy
        (ad,) = workspace.write_ads("羊毛大衣", writer=writer, raw=True)
        assert (bool(ad.ad_body), ad.reason) == (True, "no ad title: the writer's pairs had none")
    assert workspace.evaluate(writer="ads", pairs=SAMPLE / "pairs.jsonl", most=2, checks=False).scores
    assert "another sort" in cli(workspace, "train", "pointer", "--name", "ads").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["write", "雨伞", "--writer", "ads"], "kgcopy ads train"),
        (["write", "雨伞", "--title-limit", "1"], "--title-limit"),
        (["tune", "--pairs", SAMPLE / "ads.csv"], "--pretrained"),
        (["write", "雨伞", "水杯", "--body", "轻便"], "one title"),
        (["score", "雨伞"], "kgcopy ads clicks"),
        (["train"], "--pairs"),
        (["train", "--pairs", SAMPLE / "catalog.csv"], "short_title"),
        (["clicks", SAMPLE / "ads.csv"], "no impressions column"),
        (["tune", "--gamma", "nan"], "0 to 1"),
        (["tune"], "kgcopy ads train"),
    ],
)
def test_bad_input_is_refused(tmp_path, cli, arguments, message):
    result = cli(Workspace(tmp_path / "empty"), "ads", *arguments)
    assert (result.code, message in result.err) == (2, True), result.err


def test_the_demo_runs_twice_and_its_clicks_never_pass_for_real_ones(trained, tmp_path, caplog):
    workspace = Workspace(tmp_path)

    def clicks_alone(store, *settings):
        return jobs.train_clicks(store, [CLICKS], ReadOptions())

    with patch.multiple(jobs, train=clicks_alone, tune=clicks_alone), patch("kgcopy.ads.service.Ads._write"):
        workspace.demo_ads()
        workspace.demo_ads()
    assert {snapshot.job for snapshot in workspace.history()} == {DEMO}  # so `kgcopy demo` may follow
    trained.score_ads("雨伞")
    assert "the demo's" not in caplog.text  # nor from the demo, whose command says so once
    workspace.score_ads("雨伞")
    assert "the demo's simulated clicks" in caplog.text


def test_the_demo_replaces_nobodys_models(trained, cli):
    result = cli(trained, "ads", "demo")
    assert (result.code, "would replace" in result.err) == (2, True)
