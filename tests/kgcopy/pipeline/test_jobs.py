import pytest

from kgcopy import InputError, Workspace

TENT = {"id": "new-1", "title": "全自动速开帐篷户外防雨加厚双人"}


def rows(workspace, query):
    return workspace.sql(query).to_pylist()


def test_the_same_inputs_and_seed_give_the_same_shelves(built, inputs, tmp_path):
    again = Workspace(tmp_path / "again")
    again.build(**inputs)
    for query in ("from shelves", "from tag2tag", "from tags"):
        assert rows(again, query) == rows(built, query) != []


def test_building_again_reuses_every_stage(workspace, inputs):
    assert workspace.build(**inputs)["published"] is False


def test_a_new_product_is_recalled_without_retraining(workspace, write_rows):
    before = workspace.current.stages
    report = workspace.refresh(catalog=write_rows("new.jsonl", [TENT]))
    assert (report["catalog"]["added"], report["catalog"]["removed"]) == (1, 0)
    assert TENT["id"] in [match.id for match in workspace.recall("露营", 30, raw=True)]
    assert all(workspace.current.stages[stage] == before[stage] for stage in ("writer", "encoder", "lexicon"))


def test_replace_makes_the_files_the_whole_catalog(workspace, write_rows):
    count = len(rows(workspace, "from products"))
    report = workspace.refresh(catalog=write_rows("new.jsonl", [TENT]), replace=True)
    assert report["catalog"]["removed"] == count
    assert [match.id for match in workspace.recall("露营", raw=True)] == [TENT["id"]]


def test_a_bad_file_changes_nothing(workspace, write_rows):
    with pytest.raises(InputError):
        workspace.refresh(catalog=write_rows("empty.jsonl", []), replace=True)
    assert len(workspace.history()) == 1


def test_dropped_copy_is_in_rejects_with_its_reason(workspace, write_rows):
    pair = {"title": TENT["title"], "copy": "几秒就能撑开，周末带孩子去露营也不用手忙脚乱。【赠运费险】"}
    workspace.refresh(pairs=write_rows("more.jsonl", [pair]))
    assert rows(workspace, "select reason from rejects where text like '%运费险%'") == [{"reason": "promotion"}]
    assert rows(workspace, "select copy from pairs where batch = 2") == [{"copy": pair["copy"].split("【")[0]}]
