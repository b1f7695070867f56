"""Shelves for tags that take more than similarity: compounds, exclusions, prices, the year and teaching."""

import shutil
from datetime import date

import pytest

from kgcopy import Workspace
from recall.search.limits import ANIMALS, zodiac_year

ANIMAL = zodiac_year("本命年", date.today())
PRODUCTS = {
    "fleece": ("加绒卫衣男冬季圆领套头", 99),
    "thin": ("薄款卫衣男春秋圆领", 79),
    "unlined": ("不加绒卫衣女连帽", 89),
    "tee": ("纯棉T恤男短袖", 39),
    "chair": ("户外折叠椅便携露营靠背椅", 59),
    "pouch": ("小化妆包女便携收纳", 19),
    "backpack": ("大容量双肩包男电脑背包", 129),
    "bowl": ("日本进口田园风陶瓷碗", 15),
    "mat": ("本田思域专用汽车脚垫", 199),
    "lipstick": ("丝绒哑光口红礼盒生日礼物送女友", 150),
    "necklace": ("珍珠项链女生日礼物送女友", 900),
    "perfume": ("花果香淡香水女士礼盒送女友", 180),
    "this-year": (f"{ANIMAL}年本命年红袜子男女", 20),
    "other-year": (f"{ANIMALS[ANIMALS.index(ANIMAL) - 3]}年本命年红内裤男", 30),
    "couplets": ("春节对联过年春联福字新年装饰", 10),
    "jumper": ("红色毛衣女圆领针织衫", 120),
    "qipao": ("改良旗袍女中式立领", 260),
    "muji": ("无印良品中性笔", 25),
    "visa": ("日本旅游签证代办服务", 300),
    "dummy": ("行李箱测试链接拍下不发货", 1),
    "suitcase": ("万向轮拉杆箱行李箱24寸", 299),
}


@pytest.fixture(scope="module")
def stocked(tuned, tmp_path_factory):
    folder = tmp_path_factory.mktemp("understanding")
    lines = [f"{id},{title},{price}" for id, (title, price) in PRODUCTS.items()]
    (folder / "catalog.csv").write_text("\n".join(["id,title,price", *lines]), "utf-8")
    workspace = Workspace(shutil.copytree(tuned.folder, folder / "workspace"))
    workspace.refresh(catalog=folder / "catalog.csv", replace=True, force=True)
    return workspace


@pytest.mark.parametrize(
    ("tag", "ids"),
    [
        ("不加绒卫衣", {"thin", "unlined"}),
        ("加绒卫衣", {"fleece"}),
        ("包", {"pouch", "backpack"}),
        ("无印良品", {"muji"}),
        ("本田", {"mat"}),
        ("200元以内送女友", {"lipstick", "perfume"}),
        ("送女友不要口红", {"necklace", "perfume"}),
        ("送女友的香水", {"perfume"}),
        ("16元以内好物", {"bowl", "couplets"}),
        ("钢琴", set()),
    ],
)
def test_all_that_a_tag_asks_for_holds(stocked, tag, ids):
    assert set(stocked.recall(tag).ids) == ids


def test_the_raw_ranking_heeds_exclusions_and_prices_too(stocked):
    assert stocked.recall("不加绒卫衣", raw=True).ids[:2] == ["unlined", "thin"]
    assert "fleece" not in stocked.recall("不加绒卫衣", raw=True).ids
    assert "necklace" not in stocked.recall("200元以内送女友", raw=True).ids


def test_a_tag_about_the_zodiac_leaves_out_other_years(stocked):
    ids = stocked.recall("本命年", raw=True).ids
    assert ids[0] == "this-year"
    assert "other-year" not in ids


def test_a_need_is_not_served_by_what_is_no_goods(stocked):
    ids = set(stocked.recall("旅行").ids)
    assert "suitcase" in ids
    assert not ids & {"visa", "dummy"}


def test_the_command_tells_how_a_tag_was_read(cli, stocked):
    assert "for 送女友; price up to 200" in cli(stocked, "recall", "200元以内送女友").err


def test_a_users_description_decides_the_shelf(stocked, tmp_path, write_rows):
    workspace = Workspace(shutil.copytree(stocked.folder, tmp_path / "taught"))
    assert "couplets" in workspace.recall("过年").ids
    taught = {"name": "过年", "kind": "scene", "description": "红色毛衣、旗袍"}
    workspace.refresh(knowledge=write_rows("taught.jsonl", [taught]))
    assert set(workspace.recall("过年").ids) == {"jumper", "qipao"}


def test_labels_score_the_shelves_beside_bm25(cli, stocked, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("标签,商品ID,标注\n包,pouch,1\n包,backpack,是\n包,tee,1\n包,gone,1\n钢琴,bowl,0\n", "utf-8")
    ours, peer, bags, *_, nothing, _ = stocked.evaluate(labels=labels).shelves
    assert (ours.tag, ours.system, peer.system) == (None, "kgcopy", "BM25")
    assert (bags.precision, bags.recall, bags.f1, bags.shelved, bags.fitting) == (1, 0.6667, 0.8, 2, 3)
    assert peer.ndcg_at_10 == pytest.approx((1 + 0.6309) / (1 + 0.6309 + 0.5), abs=1e-3)
    assert (nothing.tag, nothing.ndcg_at_10, nothing.shelved) == ("钢琴", None, 0)
    labels.write_text("tag,id,label\n包,pouch,也许吧\n", "utf-8")
    assert "也许吧" in cli(stocked, "evaluate", "--labels", labels).err


def test_likes_score_shelves_that_have_not_heard_them(stocked, tmp_path):
    workspace = Workspace(shutil.copytree(stocked.folder, tmp_path / "judged"))
    workspace.like("包", ["backpack", "bowl"])
    workspace.unlike("包", ["pouch"])
    ours = workspace.evaluate(likes=True).shelves[0]
    assert (ours.precision, ours.recall) == (0.5, 0.5)
