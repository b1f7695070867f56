import shutil

import numpy as np
import pytest

from kgcopy import Workspace
from recall.search.literal import LiteralMatch

COLOURS = ["黑色", "白色", "红色", "蓝色", "灰色"]
BRANDS = ["山岚", "野径", "北坡", "松涛", "远峰", "溪谷", "云顶", "林间"]
FEATURES = ["全自动速开防雨", "双层加厚四季", "超轻徒步铝杆", "家庭两室一厅"]
TENTS = [f"{brand}户外露营帐篷{feature}" for brand in BRANDS for feature in FEATURES]
OTHERS = ["营地灯户外露营充电照明", "户外露营折叠椅便携靠背", "户外露营睡袋成人加厚"]
TITLES = [
    *TENTS,
    *OTHERS,
    *(f"岩羊户外露营防潮垫加厚铝箔野餐地垫 {colour}" for colour in COLOURS),
    "户外露营帐篷补差价专用链接",
    "简约会议桌长桌办公室洽谈",
    "约会连衣裙女法式碎花",
    "女童性感吊带背心夏季",
    "性感吊带背心女蕾丝露背",
    "华为p30pro手机壳硅胶",
    "华为p40手机壳硅胶",
]


@pytest.fixture(scope="module")
def shop(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "titles.txt").write_text("\n".join(TITLES), "utf-8")
    workspace = Workspace(shutil.copytree(built.folder, folder / "workspace"))
    workspace.refresh(catalog=folder / "titles.txt", replace=True, force=True)
    return workspace


def titles(shelf):
    return [match.title for match in shelf]


def test_a_shelf_is_not_padded(shop):
    assert len(shop.recall("户外露营", 100, raw=True)) == len(TITLES)
    assert all("露营" in title for title in titles(shop.recall("户外露营", 100)))
    assert shop.recall("早餐").reason == "no product fits it well enough"


def test_variants_collapse_and_banners_stay_off(shop):
    shelf = titles(shop.recall("户外露营", 100))
    assert sum("防潮垫" in title for title in shelf) == 1
    assert not any("补差价" in title for title in shelf)


def test_one_product_type_does_not_swamp_a_shelf(shop):
    assert set(OTHERS) <= set(titles(shop.recall("户外露营", 14)))


def test_childrens_goods_stay_off_a_suggestive_tag(shop):
    assert "女童性感吊带背心夏季" in titles(shop.recall("性感吊带", 2, raw=True))
    assert titles(shop.recall("性感吊带")) == ["性感吊带背心女蕾丝露背"]


def test_a_tag_is_not_found_across_two_words(shop):
    recaller = shop.current.recaller
    letter = LiteralMatch(recaller.index, ["约会"]).held(np.arange(len(TITLES)))
    by_title = dict(zip(recaller.index.products["title"].to_pylist(), letter, strict=True))
    assert by_title["简约会议桌长桌办公室洽谈"] < 0.9 * by_title["约会连衣裙女法式碎花"]
    assert "简约会议桌长桌办公室洽谈" not in titles(shop.recall("约会"))


def test_a_search_goes_by_the_letter_and_says_so(shop):
    best = shop.recall("P30 手机壳").matches[0]
    assert best.title == "华为p30pro手机壳硅胶"
    assert "p30pro" in best.because


def test_a_title_stuffed_with_the_tag_does_not_empty_its_shelf(workspace, write_rows):
    before = workspace.recall("秋冬")
    workspace.refresh(catalog=write_rows("stuffed.jsonl", [{"id": "stuffed", "title": "秋冬"}]))
    after = workspace.recall("秋冬", 100)
    assert "stuffed" in [match.id for match in after]
    assert len(after) >= len(before) > 5


def test_a_category_filter_ignores_case_width_and_script(workspace, write_rows):
    categories = ["T恤", "连衣裙", None, "家居", "t恤"]
    rows = [{"id": str(at), "title": "夏季纯棉上衣", "category": name} for at, name in enumerate(categories)]
    workspace.refresh(catalog=write_rows("categories.jsonl", rows), replace=True, force=True)
    assert sorted(workspace.recall("夏季", raw=True, categories=["ｔ恤", "連衣裙"]).ids) == ["0", "1", "4"]


def test_a_category_takes_in_those_under_it(workspace, write_rows):
    categories = {"a": "运动>露营装备>帐篷", "b": "露营装备/帐篷", "c": "非露营装备"}
    rows = [{"id": id, "title": TENTS[5 * at], "category": name} for at, (id, name) in enumerate(categories.items())]
    workspace.refresh(catalog=write_rows("tents.jsonl", rows), replace=True, force=True)
    assert sorted(workspace.recall("户外露营", categories=["露营装备"]).ids) == ["a", "b"]
    assert workspace.recall("户外露营", categories=["运动/露营装备"]).ids == ["a"]
    workspace.ban(categories="露营装备")
    assert workspace.recall("户外露营").ids == ["c"]
    workspace.ban(words="天幕、帐篷", force=True)
    assert not workspace.recall("户外露营")


def test_a_tag_that_rules_something_out_does_not_shelve_it(workspace, write_rows):
    offered = [f"{brand}加绒卫衣女冬季保暖" for brand in BRANDS]
    rows = [{"id": str(at), "title": title} for at, title in enumerate(["不加绒卫衣女春秋", *offered])]
    workspace.refresh(catalog=write_rows("tops.jsonl", rows), replace=True, force=True)
    assert len(workspace.recall("加绒卫衣")) > 1
    assert workspace.recall("不加绒卫衣").ids == ["0"]


def test_nothing_off_sale_is_recalled(workspace, write_rows):
    rows = [{"id": str(at), "title": title, "stock": at} for at, title in enumerate(OTHERS)]
    workspace.refresh(catalog=write_rows("stock.jsonl", rows), replace=True, force=True)
    workspace.pin("户外露营", "0")
    for raw in (True, False):
        assert sorted(workspace.recall("户外露营", raw=raw).ids) == ["1", "2"]
    assert not workspace.tags_of("0")
