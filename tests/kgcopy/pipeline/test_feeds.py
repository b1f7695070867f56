"""Nightly feeds, from the file to the shelves."""

import pytest

from kgcopy import InputError

TENT = {"id": "new-1", "title": "露营帐篷全自动速开户外防雨加厚双人", "category": "户外运动", "price": 299}


def shelf(workspace, **options):
    return [match.id for match in workspace.recall("露营", **options).matches]


def test_what_cannot_be_bought_is_nowhere_and_comes_back_with_its_pin(workspace, write_rows, cli, tmp_path):
    def shown():
        for command in ("market", "rankings"):
            assert cli(workspace, command, "--out", tmp_path / f"{command}.csv").code == 0
        stored = workspace.sql("select id from shelves union select id from rankings")["id"].to_pylist()
        exported = "".join(path.read_text("utf-8") for path in tmp_path.glob("*.csv"))
        return {id for id in ids if id in exported or id in stored or id in shelf(workspace, raw=True)}

    workspace.refresh(catalog=write_rows("new.jsonl", [TENT]))
    workspace.approve("露营")
    workspace.pin("露营", "new-1", position=2)
    ranked = workspace.sql("select id from rankings where list_rank = 1 and rank = 1")["id"][0].as_py()
    ids = {"new-1", shelf(workspace)[0], ranked}
    assert shown() == ids
    workspace.refresh(catalog=write_rows("off.jsonl", [{"id": id, "库存": 0} for id in ids]))
    assert shown() == set()
    workspace.refresh(catalog=write_rows("on.jsonl", [{"id": id, "库存": 5} for id in ids]))
    assert shown() == ids
    assert shelf(workspace)[1] == "new-1"


def test_a_pin_and_a_ban_stay_with_their_products_when_rows_shift(workspace, write_rows):
    titles = [
        "露营帐篷户外折叠加厚防雨",
        "户外折叠椅露营便携钓鱼凳",
        "露营天幕遮阳棚户外",
        "蕾丝睡衣女夏季吊带",
        "露营灯户外充电帐篷灯",
    ]
    days = [[{"id": n, "title": title} for n, title in enumerate(titles[day:], 1)] for day in (0, 1)]
    workspace.refresh(catalog=write_rows("day.jsonl", days[0]), replace=True, force=True)
    workspace.pin("露营", "3", position=1)
    workspace.ban(products="2")
    workspace.refresh(catalog=write_rows("day.jsonl", days[1]), replace=True)
    shown = [match.title for match in workspace.recall("露营").matches]
    assert (shown[0], titles[1] in shown) == (titles[2], False)


def test_losing_over_half_of_an_input_takes_force(workspace, write_rows, inputs):
    few = write_rows("few.jsonl", [TENT])
    with pytest.raises(InputError, match=r"1,126 of the 1,126 rows of catalog.*--force"):
        workspace.refresh(catalog=few, replace=True)
    with pytest.raises(InputError, match=r"This build would remove 33 of the 33 rows of knowledge"):
        workspace.build(pairs=inputs["pairs"], catalog=inputs["catalog"])
    assert len(workspace.history()) == 1


def test_a_build_counts_what_it_removes(workspace, write_rows, inputs):
    added = write_rows("more.jsonl", [{"name": "山屿野", "description": "户外品牌"}])
    workspace.refresh(catalog=write_rows("new.jsonl", [TENT]), knowledge=added)
    report = workspace.build(**inputs)
    assert [report[name]["removed_ids"] for name in ("pairs", "catalog", "knowledge")] == [[], ["new-1"], ["山屿野"]]
    assert [report[name]["added"] for name in ("pairs", "catalog", "knowledge")] == [0, 0, 0]
