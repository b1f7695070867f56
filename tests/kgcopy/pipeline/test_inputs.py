import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy import ReadOptions
from kgcopy.pipeline.inputs import INPUTS, Files, take_files
from warehouse.store.stages import load_table

DRESSES = ["碎花雪纺连衣裙", "高腰百褶半身裙", "法式吊带长裙", "针织包臀短裙"]
KITCHEN = ["不粘平底煎锅", "陶瓷保温饭盒", "竹制切菜砧板", "玻璃调料罐"]


def take(home, name, paths, before=None, mode="update", force=False):
    files = Files(**{input: paths if input == name else [] for input in INPUTS}, options=ReadOptions(), force=force)
    stages, report = take_files(home, files, [name], {name: before} if before else {}, mode)
    return stages[name], report[name]


class Taker:
    """Takes one file after another, always under the same name."""

    def __init__(self, folder, name):
        self.folder, self.name, self.stage = folder, name, None

    def take(self, rows, replace=False, force=False):
        path = self.folder / "export.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        mode = "replace" if replace else "update"
        self.stage, changes = take(self.folder / "stages", self.name, [path], self.stage, mode, force)
        return changes["added"], changes["changed"], changes["removed"]

    def column(self, table, name):
        return load_table(self.stage, table)[name].to_pylist()


@pytest.fixture
def catalog(tmp_path):
    return Taker(tmp_path, "catalog")


def numbered(titles, column="id"):
    return [{column: number, "title": title} for number, title in enumerate(titles, 1)]


@pytest.mark.parametrize("column", ["id", "序号", "编号", "index"])
def test_row_numbers_never_overwrite_another_files_products(catalog, column):
    catalog.take(numbered(DRESSES, column))
    assert catalog.take(numbered(KITCHEN, column)) == (4, 0, 0)
    assert catalog.take(numbered(KITCHEN, column)) == (0, 0, 0)
    assert catalog.take(numbered(["蕾丝打底衫", *DRESSES], column)) == (1, 0, 0)
    assert sorted(catalog.column("products", "title")) == sorted([*DRESSES, *KITCHEN, "蕾丝打底衫"])


def test_ids_that_count_from_one_still_update_their_products(catalog):
    catalog.take(numbered(DRESSES))
    assert catalog.take(numbered([f"新款{title}女" for title in DRESSES])) == (0, 4, 0)
    assert catalog.take(numbered(["雪纺碎花长裙"])) == (0, 1, 0)
    assert catalog.take(numbered(KITCHEN[:1])) == (1, 0, 0)


def test_row_numbers_never_overwrite_another_files_pairs(tmp_path):
    pairs = Taker(tmp_path, "pairs")
    for titles, added in ((DRESSES, 4), (KITCHEN, 4), (KITCHEN, 0)):
        assert pairs.take([row | {"copy": row["title"] * 2} for row in numbered(titles, "文案id")]) == (added, 0, 0)
    assert sorted(pairs.column("pairs", "batch")) == [1] * 4 + [2] * 4


def test_rejects_outlive_a_new_file_of_the_same_name_but_not_a_replace(catalog):
    for bad in ("a", "b", "b"):
        catalog.take([*numbered(DRESSES), {"id": bad}])
    assert len(catalog.column("rejects", "text")) == 2
    catalog.take(numbered(DRESSES), replace=True)
    assert catalog.column("rejects", "text") == []


PRODUCT = st.fixed_dictionaries({"title": st.sampled_from(DRESSES), "price": st.sampled_from([None, 9.0])})
FILE = st.dictionaries(st.sampled_from("abcd"), PRODUCT, min_size=1)


@settings(derandomize=True, deadline=None, max_examples=15, database=None)
@given(st.lists(st.tuples(FILE, st.booleans()), min_size=2, max_size=4))
def test_a_catalog_behaves_as_a_dictionary_does(steps):
    with tempfile.TemporaryDirectory() as folder:
        catalog, old = Taker(Path(folder), "catalog"), {}
        for file, replace in steps:
            given = {key: {name: value for name, value in row.items() if value} for key, row in file.items()}
            new = file if replace else old | {key: old.get(key, file[key]) | given[key] for key in file}
            stage = catalog.stage
            changed = sum(new[key] != old[key] for key in new.keys() & old)
            counts = catalog.take([{"id": key, **row} for key, row in file.items()], replace, force=True)
            assert counts == (len(new.keys() - old), changed, len(old.keys() - new))
            stored = load_table(catalog.stage, "products", ["id", "title", "price"]).to_pylist()
            assert {row.pop("id"): row for row in stored} == new
            assert (catalog.stage == stage) == (new == old)
            old = new


@pytest.mark.parametrize("name", ["pairs", "catalog", "knowledge"])
def test_a_build_finds_the_same_rows_again_under_another_path(tmp_path, write_rows, name):
    def build(file, titles):
        rows = [{"title": title, "name": title, "copy": title * 2, "description": title * 2} for title in titles]
        return take(tmp_path / "stages", name, [write_rows(file, [*rows, {"title": ""}])], mode="build")[0]

    first = build("first.jsonl", DRESSES)
    assert build("other.jsonl", KITCHEN) != first
    assert build("renamed.jsonl", DRESSES[::-1]) == first
    assert len(list(first.parent.iterdir())) == 2
