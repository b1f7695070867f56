"""A shop with a catalog and no copy, and what its buyers search for and write."""

import json
import random
import shutil

import duckdb
import pytest

from kgcopy import BuildConfig, Workspace
from kgcopy.runtime.models import SAMPLE

STEADY = ["连衣裙", "猫砂", "口红", "沙发", "破壁机", "羽绒服", "耳机", "通勤 包", "坚果", "台灯"]
MONTHS = [(year, month) for year in (2023, 2024) for month in range(1, 13)][:22]  # to October
FRAMES = ["{}带上正好", "周末{}用了很方便", "{}必备，结实", "拿去{}，全家都满意", "第一次{}就用它", "朋友约{}才买的"]
PRIVATE = "露营很好用，我叫王小明，电话13812345678，寄到幸福小区3栋"


def searches():
    dice = random.Random(0)
    for at, (year, month) in enumerate(MONTHS):
        late = at >= len(MONTHS) - 2
        counts = dict.fromkeys(STEADY, 1000) | {
            "野餐": 5000 if late else 500,
            "挖掘机液压泵": 4000 if late else 300,
            "降温": 6000 if month in (9, 10) else 400,
            "保暖 内衣": 8000 if month in (12, 1) else 500,
        }
        for phrase, count in counts.items():
            yield f"{year}-{month:02}-01,{phrase},{round(count * dice.uniform(0.9, 1.1))}\n"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demand")
    (folder / "搜索词.csv").write_text("统计日期,搜索词,搜索人气\n" + "".join(searches()), "gbk")
    workspace = Workspace(folder / "shop")
    workspace.build(catalog=SAMPLE / "catalog.csv", demand=folder / "搜索词.csv", config=BuildConfig(tuning_steps=200))
    return workspace


@pytest.fixture(scope="module")
def reviewed(shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviewed")
    workspace = Workspace(shutil.copytree(shop.folder, folder / "shop"))
    tents = shop.sql("select id from products where title like '%帐篷%' order by id")["id"].to_pylist()
    (lamp,) = shop.sql("select min(id) as id from products where title like '%台灯%' and title not like '%露营%'")[
        "id"
    ].to_pylist()
    usual = [{"itemId": tents[0], "content": f"质量不错，物流很快{number}"} for number in range(60)]
    reviews = [{"itemId": tent, "content": frame.format("嘟咪啵")} for tent in tents[:3] for frame in FRAMES]
    reviews += [{"itemId": item, "content": frame.format("露营")} for item in (lamp, *tents[:2]) for frame in FRAMES]
    for name, rows in {"usual": usual, "later": [*reviews, {"itemId": lamp, "content": PRIVATE}]}.items():
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        workspace.refresh(demand=folder / f"{name}.jsonl")
    return workspace, tents, lamp


def by_name(workspace):
    return {tag.tag: tag for tag in workspace.tags()}


def test_a_rising_search_comes_first_and_one_that_nothing_fits_is_a_gap(shop, cli):
    tags = by_name(shop)
    assert [name for name, tag in tags.items() if tag.rising] == ["野餐", "挖掘机液压泵"]
    assert (next(iter(tags)), tags["野餐"].trend_of) == ("野餐", "searches")
    assert [row["tag"] for row in cli(shop, "tags", "--gaps", "--json").rows] == ["挖掘机液压泵"]


def test_a_seasonal_return_is_no_rise_and_a_coming_season_is_told(shop, cli):
    tags = by_name(shop)
    assert (tags["降温"].seasonal, tags["降温"].rising, tags["降温"].season) == (True, False, [9, 10])
    assert (tags["保暖"].upcoming, tags["保暖"].seasonal, tags["保暖"].season) == (True, False, [1, 12])
    assert tags["野餐"].season is None
    assert [row["tag"] for row in cli(shop, "tags", "--seasons", "--json").rows] == ["保暖", "降温"]


def test_reviews_teach_a_new_word(reviewed):
    workspace, tents, _ = reviewed
    assert by_name(workspace)["嘟咪啵"].new
    assert workspace.recall("嘟咪啵", raw=True).ids[0] in tents
    assert workspace.sql("from new_words where word = '嘟咪啵'")


def test_reviews_teach_what_their_product_is_for(shop, reviewed):
    workspace, _, lamp = reviewed
    assert lamp not in shop.recall("露营", 50).ids
    assert lamp in workspace.recall("露营", 50).ids


def test_personal_details_are_not_stored_and_buyers_words_reach_no_export(reviewed, tmp_path):
    workspace, *_ = reviewed
    quotes = by_name(workspace)["露营"].quotes
    assert quotes
    stored = str(duckdb.sql(f"select text from '{workspace.current.stages['demand']}/demand.parquet'").fetchall())
    assert "露营很好用" in stored
    assert not any(detail in stored for detail in ("王小明", "138", "幸福小区"))

    exported = str([workspace.sql(f"from {table}").to_pylist() for table in ("tags", "demand", "rejects")])
    for name in ("market.json", "market.html", "market.csv"):
        workspace.export_market(tmp_path / name, preview=10)
        exported += (tmp_path / name).read_text("utf-8")
    assert not any(quote in exported for quote in quotes)
