"""A shop that has no expert copy, and what happens when some comes."""

import csv
import json
import shutil
from dataclasses import replace

import pytest

from kgcopy import InputError, Workspace
from kgcopy.pipeline import jobs, learning
from kgcopy.runtime.models import DEMO, SAMPLE


@pytest.fixture(scope="module")
def cosmetics(tmp_path_factory):
    with (SAMPLE / "catalog.csv").open(encoding="utf-8-sig") as file:
        rows = [row | {"id": f"own-{row['id']}"} for row in csv.DictReader(file) if "美妆" in row["category"]]
    path = tmp_path_factory.mktemp("cosmetics") / "catalog.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture(scope="module")
def shop(tmp_path_factory, cosmetics, inputs):
    workspace = Workspace(tmp_path_factory.mktemp("alone") / "shop")
    workspace.build(catalog=cosmetics, config=replace(inputs["config"], tuning_steps=200))
    return workspace


def test_every_tag_fills_a_shelf_and_none_claims_copy_or_a_trend(shop):
    tags = shop.tags()
    assert 3 <= len(tags) < 60
    assert all(len(shop.recall(tag.tag)) >= 5 for tag in tags)
    assert not any(tag.examples or tag.copies or tag.rising for tag in tags)
    assert not {"露营", "烘焙"} & {tag.tag for tag in tags}


@pytest.mark.parametrize("command", [["train", "kobe"], ["write", "--raw", "口红"]], ids=" ".join)
def test_what_needs_expert_copy_says_how_to_add_it(shop, cli, command):
    result = cli(shop, *command)
    assert result.code == 2
    assert "refresh --pairs" in result.err


def test_pairs_come_later_and_retraining_gives_a_writer(shop, inputs, tmp_path):
    workspace = Workspace(shutil.copytree(shop.folder, tmp_path / "shop"))
    assert workspace.refresh(pairs=inputs["pairs"])["retrain_due"]
    assert any(tag.examples for tag in workspace.tags())
    assert "writer" not in workspace.current.stages

    workspace.retrain()
    assert workspace.write("丝绒哑光口红", raw=True)[0].copy
    assert not workspace.refresh(pairs=inputs["pairs"])["retrain_due"]


def test_a_first_build_publishes_its_shelves_before_a_long_training(built, inputs, tmp_path, monkeypatch):
    def fail(*_):
        raise InputError("stopped")

    workspace = Workspace(shutil.copytree(built.folder, tmp_path / "first"))  # its stages save the work
    monkeypatch.setattr(jobs, "SLOW_TO_TRAIN", 100)
    monkeypatch.setattr(learning, "log_attention", fail)
    with pytest.raises(InputError, match="stopped"):
        workspace.build(**inputs)
    assert "writer" in workspace.current.stages

    ledger = workspace.folder / "workspace.json"
    ledger.write_text(json.dumps(json.loads(ledger.read_bytes()) | {"current": None, "snapshots": []}))
    with pytest.raises(InputError, match="stopped"):
        workspace.build(**inputs)
    assert list(workspace.recall("露营"))


@pytest.mark.parametrize("replacing", [True, False])
def test_a_shops_catalog_ends_the_samples_sentences_and_trends(
    built, inputs, cosmetics, tmp_path, monkeypatch, replacing
):
    workspace = Workspace(shutil.copytree(built.folder, tmp_path / "demo"))
    ledger = workspace.folder / "workspace.json"
    ledger.write_text(ledger.read_text("utf-8").replace('"job": "build"', f'"job": "{DEMO}"'), "utf-8")
    monkeypatch.setattr("kgcopy.pipeline.sample._SAMPLE_FILE", r"(pairs\.jsonl|knowledge\.csv)$")

    workspace.refresh(catalog=cosmetics, replace=replacing, force=True)
    assert workspace.tags()
    assert not any(tag.examples or tag.periods for tag in workspace.tags())
    assert not workspace.sql("from pairs")
    assert bool(workspace.sql("from entities where not builtin")) == ("writer" in workspace.current.stages) != replacing
