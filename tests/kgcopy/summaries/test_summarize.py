import io
import json
import random
import shutil

import pyarrow as pa
import pytest

from kgcopy import InputError, Workspace
from kgcopy.summaries.request import SummaryScores
from kgcopy.summaries.scores import score_summaries
from kgcopy.summaries.summarizer import REFUTED, UNFAMILIAR
from kgcopy.summaries.training import best_method, choose_pairs, split_pairs
from knowledge.text.segmenter import Segmenter
from warehouse.reading.documents import SUMMARIZED

TEXT = "望海大桥将于本周六封闭检修，为期两天。检修期间，车辆可绕行滨河隧道。交通局提醒市民提前安排出行时间。"
CITIES = ["北京", "上海", "广州", "深圳", "杭州", "成都", "武汉", "南京"]


def story(name, city):
    return f"天气晴朗，街上很热闹。记者了解到，{name}的新店位于{city}，顾客排起长队。"


def stories(count):
    cities = random.Random(0).choices(CITIES, k=count)
    return [{"text": story(f"Shop{n}", city), "summary": f"{city}迎来Shop{n}"} for n, city in enumerate(cities)]


@pytest.fixture
def empty(tmp_path):
    return Workspace(tmp_path / "new")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("summaries")
    (folder / "news.jsonl").write_text("\n".join(map(json.dumps, stories(160))))
    workspace = Workspace(folder / "workspace")
    return workspace, workspace.train_summaries(folder / "news.jsonl", size="tiny", epochs=4, device="cpu")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_a_text_is_summarized_with_nothing_built_or_trained(empty, cli, monkeypatch, encoding):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode(encoding))))
    rows = cli(empty, "summarize", TEXT, "-", " ", "--length", 20, "--json").rows
    assert [row["summary"] for row in rows] == ["望海大桥将于本周六封闭检修，为期两天。"] * 2 + [None]
    assert [(row["method"], row["reason"]) for row in rows[1:]] == [("extract", None), (None, "the text has no words")]


def test_a_files_rows_are_exported_in_order_with_reasons(empty, cli, write_rows, tmp_path):
    texts = {"a": TEXT, "b": None, "c": "长" * 100_001}
    file = write_rows("a.jsonl", [{"id": id, "正文": text} for id, text in texts.items()])
    assert "declined 2" in cli(empty, "summarize", "--input", file, "--out", tmp_path / "out.json").err
    rows = json.loads((tmp_path / "out.json").read_bytes())
    assert [row["id"] for row in rows] == ["a", "b", "c"] and rows[0]["summary"].startswith("望海大桥")
    assert "over 100,000" in rows[2]["reason"]


def test_many_texts_go_through_shards(empty, write_rows):
    rows = empty.summarize(input=write_rows("a.jsonl", [{"id": n, "text": f"第{n}号桥封闭。"} for n in range(600)]))
    assert [(row.id, row.summary) for row in rows] == [(str(n), f"第{n}号桥封闭。") for n in range(600)]


def test_the_sample_is_summarized(empty, cli):
    rows = cli(empty, "summarize", "--sample", "--json").rows
    assert len(rows) == 32 and all(row["summary"] for row in rows)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "nothing to summarize"),
        (("长" * 100_001,), "up to 100,000"),
        ((TEXT, "--method", "pointer"), "not been trained"),
        ((__file__,), "is a file"),
        (("新闻.xlsx",), "nor a file that exists"),
        (("https://example.com/story",), "no text"),
        ((TEXT, "--epochs", 3), "Add --train"),
        ((TEXT, "--length", 3), "8 to 500"),
        ((TEXT, "--out", "a.doc"), "what format"),
        ((TEXT, "--train"), "only trains"),
        (("--sample", "--column", "text=无"), "fits none"),
        (("--train",), "no pairs"),
        (("--train", "--sample", "--most", 10), "at least 20"),
    ],
)
def test_bad_input_is_refused(empty, cli, arguments, message):
    result = cli(empty, "summarize", *arguments)
    assert result.code == 2 and message in result.err


def test_the_better_method_becomes_the_default_and_copies_a_new_name_as_it_is_spelt(trained):
    workspace, report = trained
    scores = {found["method"]: found["rouge_1"] for found in report["scores"]}
    assert report["method"] == "pointer" and scores["pointer"] > scores["extract"] > scores["lead"]
    (row,) = workspace.summarize(story("McFly", "成都"))
    assert (row.summary, row.method, row.reason) == ("成都迎来McFly", "pointer", None)


def test_after_few_pairs_a_narrow_win_does_not_make_the_pointer_the_default():
    scores = [SummaryScores(method, *[rouge] * 9, 30) for method, rouge in (("extract", 10), ("pointer", 12))]
    assert [best_method(scores, pairs) for pairs in (300, 3_000)] == ["extract", "pointer"]


def test_a_name_that_the_text_lacks_is_never_written(trained):
    (row,) = trained[0].summarize(story("McFly", "附近"))
    assert row.summary and not any(city in row.summary for city in CITIES)


def test_a_text_unlike_those_of_training_is_extracted(trained, empty):
    (row,) = trained[0].summarize(TEXT)
    assert (row.summary, row.method, row.reason) == (empty.summarize(TEXT)[0].summary, "extract", UNFAMILIAR)


def test_a_text_that_refutes_a_claim_is_extracted(trained):
    (row,) = trained[0].summarize(story("McFly", "成都") + "此说不实。")
    assert (row.method, row.reason) == ("extract", REFUTED)


def test_the_sample_replaces_nobodys_summarizer(trained, cli):
    result = cli(trained[0], "summarize", "--sample", "--train")
    assert result.code == 2 and "would replace" in result.err


def test_a_trained_workspace_can_be_moved(trained, tmp_path):
    moved = Workspace(shutil.copytree(trained[0].folder, tmp_path / "我的 店铺"))
    assert moved.summarize(story("McFly", "成都"), method="extract")[0].summary.count("McFly的新店位于成都") == 1


def test_a_build_logs_summaries_and_needs_details_to_train(workspace):
    (row,) = workspace.summarize(TEXT)
    assert workspace.sql(f"SELECT copy FROM copies WHERE run_id = '{row.run_id}'").to_pylist() == [
        {"copy": row.summary}
    ]
    with pytest.raises(InputError, match="has details"):
        workspace.train_summaries()


def test_the_sample_of_a_stream_owes_nothing_to_its_order_and_holds_out_whole_titles():
    rows = [row | {"title": f"题{number % 100}"} for number, row in enumerate(stories(200))]
    batches = [pa.Table.from_pylist(rows[first : first + 20], SUMMARIZED) for first in range(0, 200, 20)]
    chosen = choose_pairs(batches, 60)
    assert len(chosen) == 60 and chosen == choose_pairs(batches[::-1] * 2, 60)
    training, held = split_pairs(chosen)
    assert len(held) >= 8 and not set(training["title"].to_pylist()) & set(held["title"].to_pylist())


def test_repeats_and_novel_words_are_counted():
    pairs = pa.Table.from_pylist([{"text": "a b c d", "summary": "A B C E"}], SUMMARIZED)
    found = score_summaries("m", ["a b c a b c e"], pairs, Segmenter())
    assert (found.rouge_1, found.repeated_3, found.novel_1, found.novel_2) == (100, 20, 14.29, 33.33)
