"""A workspace that a release stored opens whole. `released/` has one for each format, with what that release said."""

import json
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

from kgcopy import Workspace
from knowledge.glossary import load_glossary
from warehouse.store.snapshots import FORMAT

TITLE = "法式复古碎花雪纺连衣裙女夏收腰显瘦"


@pytest.fixture(
    scope="module", params=sorted(Path(__file__).with_name("released").glob("*.tar.xz")), ids=lambda it: it.name
)
def released(request, tmp_path_factory):
    """The tests share it, and those that change it come last."""
    root = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as archive:
        archive.extractall(root, filter="data")
    stored = {"format": json.loads((root / "workspace" / "workspace.json").read_bytes())["format"]}
    with duckdb.connect(root / "workspace" / "warehouse.duckdb") as analyst:
        analyst.execute("create table notes as select 'mine' as note")
    with ThreadPoolExecutor(2) as readers:  # the first two come at once, and neither is turned away
        assert all(readers.map(lambda _: Workspace(root / "workspace").tags(), range(2)))
    return Workspace(root / "workspace"), json.loads((root / "answers.json").read_bytes()) | stored


@pytest.mark.parametrize("table", ["products", "pairs", "entities", "runs", "copies", "decisions"])
def test_its_tables_hold_what_they_held(released, table):
    workspace, answers = released
    assert workspace.sql(answers[table]["query"]).to_pylist() == answers[table]["rows"] != []


def test_an_upgrade_brings_the_current_glossary(released):
    workspace, answers = released
    if answers["format"] == FORMAT:
        pytest.skip("it needs no upgrade")
    names = workspace.sql("select name from entities where builtin")["name"].to_pylist()
    assert sorted(names) == sorted(load_glossary()["name"].to_pylist())


def test_its_history_and_logged_attention_stay(released):
    workspace, answers = released
    assert [[snapshot.number, snapshot.job] for snapshot in workspace.history()] == answers["history"]
    written = answers["written"]
    assert vars(workspace.attention(written["run_id"], written["copy_id"])) == written["attention"]


def test_the_analysts_file_is_current_and_their_own_table_is_kept(released):
    workspace, _ = released
    with duckdb.connect(workspace.folder / "warehouse.duckdb", read_only=True) as analyst:
        assert analyst.sql("from products").columns == workspace.sql("from products limit 1").column_names
    tables = set()
    for path in workspace.folder.rglob("*.duckdb"):
        with duckdb.connect(path, read_only=True) as analyst:
            tables.update(name for (name,) in analyst.sql("show tables").fetchall())
    assert "notes" in tables


def test_its_decisions_still_shape_the_shelves(released):
    workspace, _ = released
    statuses = {tag.tag: tag.status for tag in workspace.tags()}
    assert (statuses["露营"], statuses["上班路上"], statuses["送礼"]) == ("approved", "approved", "rejected")
    shelf = list(workspace.recall("露营", 50))
    assert (shelf[0].id, shelf[0].status) == ("P0002", "pinned")
    assert not any("儿童" in match.title or match.id == "P0003" for match in shelf)
    assert workspace.review(since=2).snapshot == 5


def test_its_edited_replies_are_in_use(released):
    workspace, answers = released
    replies = [reply.reply for reply in workspace.response_set()]
    assert answers["replies"][0] in replies
    assert set(answers["replies"]) <= set(replies)
    assert workspace.suggest_replies("谢谢", threshold=0)[0].replies


def test_its_models_still_write_and_score(released):
    workspace, _ = released
    assert workspace.write(TITLE, raw=True)[0].copy
    assert workspace.write(TITLE)[0].copy
    assert workspace.write_ads(TITLE, writer="ads", raw=True)[0].ad_title
    assert workspace.score_ads("轻便保温杯")[0].predicted_ctr


def test_it_takes_a_refresh_and_rolls_back(released, write_rows):
    workspace, answers = released
    report = workspace.refresh(catalog=write_rows("new.jsonl", [{"id": "N1", "title": "户外露营折叠天幕帐篷"}]))
    assert (report["catalog"]["added"], report["catalog"]["changed"]) == (1, 0)
    assert "N1" in [match.id for match in workspace.recall("天幕帐篷", raw=True)]
    workspace.rollback(2)
    assert workspace.sql(answers["products"]["query"]).to_pylist() == answers["products"]["rows"]
    assert list(workspace.recall("露营"))
