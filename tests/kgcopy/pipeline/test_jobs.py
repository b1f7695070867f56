import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import asdict
from itertools import count

import duckdb
import pytest

from kgcopy import BusyError, InputError, Workspace
from kgcopy.pipeline import jobs
from kgcopy.pipeline.publishing import publish
from kgcopy.pipeline.request import Files
from kgcopy.runtime.models import SAMPLE
from kgcopy.tables.database import stale_copies
from knowledge.linking.titles import LinkedTitles
from warehouse.store.snapshots import Store
from warehouse.store.stages import keep_input, load_table

TENT = {"id": "new-1", "title": "全自动速开帐篷户外防雨加厚双人"}
BUILD = """
import json, sys, kgcopy
inputs = json.loads(sys.argv[2])
config = inputs.pop("config")
config["writer"] = kgcopy.WriterConfig(**config["writer"])
kgcopy.Workspace(sys.argv[1]).build(**inputs, config=kgcopy.BuildConfig(**config))
"""


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    """Each worker takes seconds to import torch."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def rows(workspace, query):
    return workspace.sql(query).to_pylist()


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_build_resumes_to_the_same_shelves(built, inputs, tmp_path):
    again = Workspace(tmp_path / "again")
    given = json.dumps(inputs | {"config": asdict(inputs["config"])}, default=str)
    with subprocess.Popen([sys.executable, "-c", BUILD, again.folder, given], stderr=subprocess.PIPE) as job:
        while not list(again.folder.glob("stages/writer-*.partial")) and job.poll() is None:
            time.sleep(0.05)
        job.send_signal(signal.SIGKILL)
        assert job.communicate()[1] == b""  # it returns once the workers, which share the pipe, have gone too
    with pytest.raises(InputError, match="Nothing has been built"):
        again.recall("露营")
    (vectors,) = again.folder.glob("stages/word_vectors-*")
    made = vectors.stat().st_mtime_ns

    again.build(**inputs)
    assert again.current.stages["word_vectors"].stat().st_mtime_ns == made
    for query in ("from shelves", "from tag2tag", "from tags"):
        assert rows(again, query) == rows(built, query) != []


def test_building_again_starts_no_worker_and_keeps_the_other_writers(workspace, inputs, monkeypatch):
    store = workspace.current.store
    with store.job():
        other = keep_input(store.stages, "writer", lambda folder: (folder / "weights").write_text("1"))
        publish(store, "train", workspace.current.stages | {"writer:other": other}, {})
    monkeypatch.setattr("kgcopy.runtime.workers.ProcessPoolExecutor", None)
    assert workspace.build(**inputs)["published"] is False
    assert other.exists()


def test_new_pairs_update_tags_and_trends_and_train_nothing(workspace, write_rows):
    pairs = [json.loads(line) for line in (SAMPLE / "pairs.jsonl").read_text("utf-8").splitlines()[1::12]]
    promoted = {"title": TENT["title"], "copy": "几秒就能撑开，周末带孩子去露营也不用手忙脚乱。【赠运费险】"}
    before = workspace.current.stages
    uses = "select sum(copies) as copies, max(list_sum(totals)) as compared from tags"
    (earlier,) = rows(workspace, uses)

    report = workspace.refresh(pairs=write_rows("more.jsonl", [*pairs, promoted]))
    assert (report["pairs"]["added"], report["retrained"], report["retrain_due"]) == (len(pairs) + 1, False, True)
    assert all(workspace.current.stages[name] == before[name] for name in ("writer", "encoder", "index"))
    assert all(now > earlier[name] for name, now in rows(workspace, uses)[0].items())
    assert rows(workspace, "from changes where item = 'tag' and change = 'added'")
    assert rows(workspace, "select reason from rejects where text like '%运费险%'") == [{"reason": "promotion"}]
    assert {"copy": promoted["copy"].split("【")[0]} in rows(workspace, "select copy from pairs where batch = 2")
    read = "select id from copies join runs using (run_id) where kind = 'expert' order by id"
    assert rows(workspace, read) == rows(workspace, "select id from pairs order by id")


def test_a_new_product_is_recalled_without_retraining(workspace, write_rows):
    before = workspace.current.stages
    report = workspace.refresh(catalog=write_rows("new.jsonl", [TENT]))
    assert (report["catalog"]["added"], report["catalog"]["removed"], report["relinked"]) == (1, 0, 1)
    assert TENT["id"] in [match.id for match in workspace.recall("露营", 30, raw=True)]
    assert all(workspace.current.stages[stage] == before[stage] for stage in ("writer", "encoder", "lexicon"))

    warehouse = (workspace.folder / "warehouse.duckdb").resolve()
    report = workspace.refresh(catalog=write_rows("renamed.jsonl", [TENT]))
    assert (report["published"], report["snapshot"], report["relinked"]) == (False, 2, 0)
    assert (workspace.folder / "warehouse.duckdb").resolve() == warehouse


def test_replace_reports_what_it_removed_and_rollback_restores_it(workspace, write_rows, cli):
    ids = workspace.sql("select id from products order by id")["id"].to_pylist()
    (report,) = cli(
        workspace, "refresh", "--catalog", write_rows("new.jsonl", [TENT]), "--replace", "--force", "--json"
    ).rows
    assert (report["ok"], report["catalog"]["removed"], report["catalog"]["removed_ids"]) == (True, len(ids), ids[:100])
    removed = "select id from changes where item = 'product' and change = 'removed' order by id"
    assert workspace.sql(removed)["id"].to_pylist() == ids
    assert [match.id for match in workspace.recall("露营", raw=True)] == [TENT["id"]]

    assert cli(workspace, "rollback", "--json").rows[0]["snapshot"] == 1
    assert [row["state"] for row in cli(workspace, "history", "--json").rows] == ["current", "kept"]
    assert len(rows(workspace, "from products")) == len(ids)


def test_a_bad_file_changes_nothing_and_is_reported_in_json(workspace, write_rows, cli):
    result = cli(workspace, "refresh", "--catalog", write_rows("empty.jsonl", []), "--replace", "--json")
    (report,) = result.rows
    assert (result.code, report["ok"], report["exit_code"]) == (2, False, 2)
    assert "empty.jsonl" in report["error"]
    assert len(workspace.history()) == 1


def test_a_second_job_is_turned_away(workspace, write_rows, cli):
    with workspace.current.store.job():
        assert cli(workspace, "refresh", "--catalog", write_rows("new.jsonl", [TENT])).code == 75
        with pytest.raises(BusyError):
            workspace.rollback()


def test_copy_is_stale_exactly_while_its_knowledge_differs(workspace, write_rows):
    assert rows(workspace, "from copies where stale") == []
    typed = "select product_type from copies join products using (id, title) join links on product_id = id"
    (name,) = rows(workspace, f"select min(product_type) as name from ({typed} where mention = product_type)")[
        0
    ].values()
    entity = {"name": name, "kind": "product", "description": f"全新说法：{name}是店里的招牌商品。"}
    report = workspace.refresh(knowledge=write_rows("new.jsonl", [entity]))

    linked = f"select id from copies where id in (select product_id from links where entity_id = '{name}') order by id"
    expected = workspace.sql(linked)["id"].to_pylist()
    assert stale_copies(workspace.current.store)["id"].to_pylist() == expected != []
    assert report["stale"] == len(expected)
    assert 0 < report["relinked"] == len(rows(workspace, f"from products where title ilike '%{name}%'"))

    assert [written.id for written in workspace.write(stale=True, raw=True)] == expected
    assert len(stale_copies(workspace.current.store)) == 0
    workspace.rollback()
    assert stale_copies(workspace.current.store)["id"].to_pylist() == expected


def test_any_refreshes_equal_processing_all_their_inputs_afresh(workspace, write_rows, tmp_path, inputs):
    chance, numbers = random.Random(4), count()
    products = rows(workspace, "select id, title, price from products order by hash(id) limit 60")
    words = sorted({word for row in rows(workspace, "select words from products") for word in row["words"]})
    words = [word for word in words if len(word) > 1 and any(word in product["title"] for product in products)]

    def catalog():
        edited = [row | {"title": row["title"] + chance.choice(["", *words[::20]])} for row in products]
        return write_rows(f"{next(numbers)}.jsonl", chance.sample(edited, 35))

    def knowledge():
        entities = [
            {"name": name, "description": "，".join(chance.sample(words, 3)), "aliases": chance.sample(words, 1)}
            for name in chance.sample(words[::3], 25)
        ]
        return write_rows(f"{next(numbers)}.jsonl", entities)

    given = {"catalog": [inputs["catalog"]], "knowledge": [inputs["knowledge"]]}
    steps = [({catalog, knowledge}, True), ({knowledge}, True), ({catalog, knowledge}, False)]
    for makers, replace in steps:
        files = {make.__name__: make() for make in (catalog, knowledge) if make in makers}
        assert workspace.refresh(**files, replace=replace, force=True)["published"]
        given |= {name: [path] if replace else [*given[name], path] for name, path in files.items()}

    fresh, stages = Store(tmp_path / "afresh"), workspace.current.stages
    taken, _ = jobs.take_files(fresh.stages, Files(**given), list(given), {}, "build")
    afresh = stages | taken
    jobs.apply_model(fresh, afresh, inputs["config"], reuse=None)
    assert LinkedTitles.load(afresh["titles"]) == LinkedTitles.load(stages["titles"])
    for name in ("tag_vectors", "tags", "index", "shelves"):
        assert afresh[name].is_relative_to(fresh.root)
        assert contents(afresh[name]) == contents(stages[name]), name


def contents(stage):
    files = [path for path in stage.rglob("*") if path.is_file()]
    return {
        path.name: load_table(path.parent, path.stem) if path.suffix == ".parquet" else path.read_bytes()
        for path in files
    }


def test_a_crash_at_any_step_leaves_one_whole_snapshot_and_a_rerun_ends_the_job(
    workspace, write_rows, tmp_path, monkeypatch
):
    """The disk after a kill is the disk as it was then, so a copy is taken before each rename."""
    new, crashes, total = write_rows("new.jsonl", [TENT]), [], len(rows(workspace, "from products"))

    def copying_first(rename):
        def renamed(source, target):
            crashes.append(shutil.copytree(workspace.folder, tmp_path / f"crash-{len(crashes)}", symlinks=True))
            rename(source, target)

        return renamed

    with monkeypatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(os, name, copying_first(getattr(os, name)))
        workspace.refresh(catalog=new)
    seen = "select count(*) as products, (select max(snapshot) from snapshots) as snapshot from products"
    states = [tuple(rows(Workspace(folder), seen)[0].values()) for folder in crashes]
    assert set(states) == {(total, 1), (total + 1, 2)}

    for folder in (crashes[2], crashes[-1]):
        assert Workspace(folder).refresh(catalog=new)["snapshot"] == 2
        assert not list(folder.glob("stages/*.partial"))
        with duckdb.connect(folder / "warehouse.duckdb", read_only=True) as analyst:
            assert analyst.sql(seen).fetchall() == [(total + 1, 2)]


@pytest.mark.parametrize("most_bytes", [10_000, 150_000, 2_000_000])
def test_a_full_disk_gives_a_message_and_changes_nothing(workspace, write_rows, cli, most_bytes):
    resource = pytest.importorskip("resource")
    new, usual = write_rows("new.jsonl", [TENT]), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, usual[1]))
    try:
        result = cli(workspace, "refresh", "--catalog", new)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert result.code == 1
    assert re.fullmatch(r"error: No space.*Make room.*\n", result.err)
    assert len(workspace.history()) == 1
    assert len(list(workspace.folder.glob("warehouses/*"))) <= 1


@pytest.mark.parametrize(
    "arguments", [["recall", "露\udcff"], ["sql", "select '\ud800'"], ["refresh", "--pairs", "\udcb2"]]
)
def test_undecodable_arguments_get_a_message(built, cli, arguments):
    result = cli(built, *arguments)
    assert result.code == 2
    assert "not valid Unicode" in result.err
