import json

import pytest

from kgcopy.runtime.models import SAMPLE
from warehouse.store.stages import load_table


def test_a_trained_writer_is_published_used_and_carried_over(workspace, cli, write_rows):
    before = workspace.current.stages
    titles = load_table(before["corpus"], "pairs")["title"].to_pylist()
    clicks = write_rows("clicks.jsonl", [{"title": title, "user": "7", "clicks": 3} for title in titles[:20]])
    labels = ["--clicks", clicks, "--user-name", "7=宝妈", "--aspect-name", "外观=颜值"]
    quick = ["--size", "tiny", "--epochs", 1, "--feed-tag2tag", "--json"]
    (report,) = cli(workspace, "train", "style", "--name", "文艺", *labels, *quick).rows
    assert (report["writer"], report["snapshot"]) == ("文艺", 2)
    after, controls = workspace.current.stages, workspace.controls("文艺")
    assert after["writer"] == before["writer"]
    assert after["tag2tag"] != before["tag2tag"]
    assert load_table(after["expert"], "run")["writer"].to_pylist() == [after["writer:文艺"].name]
    assert "宝妈" in controls["user"]
    assert set(controls["aspect"]) == {"颜值", "质感", "功能"}
    workspace.refresh(catalog=write_rows("more.jsonl", [{"id": "new", "title": "羊毛大衣"}]))
    assert workspace.write("羊毛大衣", writer="文艺", raw=True)[0].copy


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "kobe", "--name", "../x"], "cannot be named"),
        (["train", "pointer", "--vae"], "no VAE"),
        (["train", "kobe", "--aspect-name", "z=外观"], "aspect 'z'"),
        (["train", "kobe", "--clicks", "absent.csv"], "absent.csv"),
        (["evaluate", "--writer", "absent"], "no writer 'absent'"),
        (["evaluate"], "--pairs"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(workspace, cli, arguments, message):
    result = cli(workspace, *arguments)
    assert (result.code, len(workspace.history())) == (2, 1)
    assert message in result.err


def test_evaluate_scores_three_methods_and_checks_the_controls(workspace, cli, write_rows):
    trained_on = [json.loads(line) for line in (SAMPLE / "pairs.jsonl").read_text("utf-8").splitlines()[:12:3]]
    rows = cli(workspace, "evaluate", "--json", "--pairs", write_rows("pairs.jsonl", trained_on)).rows
    bleu = {row["method"]: row["bleu"] for row in rows if "method" in row}
    assert bleu["nearest title"] > 90 > max(bleu["beam search"], bleu["sampled"])
    assert any("--raw --aspect" in row.get("check", "") for row in rows)
