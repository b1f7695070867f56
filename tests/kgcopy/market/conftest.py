import json
import shutil

import pytest

from kgcopy import Workspace

TENT = "山行者户外露营帐篷全自动速开防雨防晒便携折叠野营装备双层加厚铝杆家庭公园野餐"
PLANTED = {
    "tent": {"title": f"{TENT} 绿色"},
    "tent-red": {"title": f"{TENT} 红色"},
    "tent-reworded": {"title": TENT.replace("防雨", "防暴雨")},
    "lamp": {"title": "星野户外露营灯帐篷灯ＬＥＤ 帳篷掛燈", "category": "照明", "price": 59},
    "lamp-again": {"title": "星野户外露营灯帐篷灯ＬＥＤ 帳篷掛燈"},
    "canopy": {"title": "林间户外露营天幕帐篷遮阳棚", "price": 300, "url": "javascript:alert(1)"},
    "620000000000000001": {"title": "=1+1 <野径>户外露营帐篷地垫", "url": "//example.com/?a=1&b=2"},
    "bag": {"title": "远山户外露营帐篷睡袋"},
    "urn": {"title": "黑檀木骨灰盒实木寿盒"},
    "camisole": {"title": "女童吊带背心儿童夏季上衣"},
}


def copy(workspace, folder):
    return Workspace(shutil.copytree(workspace.folder, folder, dirs_exist_ok=True))


def restock(workspace, planted, built):
    others = built.sql("select id, title from products where not contains(title, '帐篷') order by hash(id) limit 150")
    rows = [{"id": id, **row} for id, row in planted.items()] + others.to_pylist()
    catalog = workspace.folder.with_name("catalog.jsonl")
    catalog.write_text("\n".join(map(json.dumps, rows)), "utf-8")
    workspace.refresh(catalog=catalog, replace=True, force=True)
    return workspace


@pytest.fixture(scope="session")
def first_week(built, tmp_path_factory):
    return restock(copy(built, tmp_path_factory.mktemp("first") / "店铺"), PLANTED, built)


@pytest.fixture(scope="session")
def second_week(built, first_week, tmp_path_factory):
    """The shop once it has lost `tent` and `bag`, and gained `stool` and `tent-blue`."""
    kept = {id: row for id, row in PLANTED.items() if id not in ("tent", "bag")}
    gained = {"stool": {"title": "溪谷户外露营帐篷折叠凳"}, "tent-blue": {"title": f"{TENT} 蓝色"}}
    return restock(copy(first_week, tmp_path_factory.mktemp("second") / "店铺"), kept | gained, built)


@pytest.fixture
def shop(first_week, tmp_path):
    """A copy of the first week, which a test may change."""
    return copy(first_week, tmp_path / "店铺")


@pytest.fixture
def turn_week(shop, second_week):
    """A function that gives `shop` the second week's snapshot, as the refresh would."""
    return lambda: copy(second_week, shop.folder)


@pytest.fixture
def next_week(second_week, tmp_path):
    return copy(second_week, tmp_path / "店铺")
