import json

import pytest

from kgcopy import InputError

SOUND = {
    "gift": "溪谷显瘦法式碎花连衣裙女收腰送腰带",
    "no-keyword": "远山连衣裙女",
    "other-type": "晴川显瘦法式碎花短裙连衣裙女收腰",
}
SETS = {
    f"set{at}": f"{brand}连衣裙套装女{look}"
    for at, (brand, look) in enumerate(zip("甲乙丙丁戊", "红黄蓝绿紫", strict=True))
}
DOUBTFUL = {"alone": "实木古筝", "adult": "情趣内衣", "spare": "显瘦法式碎花连衣裙维修服务", "infant": "婴儿奶粉"}


@pytest.fixture(scope="module")
def selling(stock, sample):
    planted = {**SOUND, **SETS, **DOUBTFUL}
    rows = [
        {"id": id, "title": title, "brand": id, "sales": 10**7 - at} for at, (id, title) in enumerate(planted.items())
    ]
    return stock([*sample, *rows])


def lists_of(workspace, id):
    return [it for it in workspace.rankings(top=100, lists=None) if id in {match.id for match in it.matches}]


@pytest.mark.parametrize("id", SOUND)
def test_a_sound_best_seller_is_on_a_list_of_its_type(selling, id):
    assert {found.product_type for found in lists_of(selling, id)} == {"连衣裙"}


def test_sets_have_a_list_of_their_own(selling):
    (found,) = lists_of(selling, "set0")
    assert (found.title, {match.id for match in found.matches}) == ("连衣裙套装", set(SETS))


def test_every_product_is_on_a_list_or_has_a_reason(selling, sample):
    reasons = {it.id: it.reason for it in selling.left_out(1_000)}
    held = set(selling.rankings(top=100, lists=None).products())
    assert held.isdisjoint(reasons)
    assert held | set(reasons) == {*SOUND, *SETS, *DOUBTFUL, *(row["id"] for row in sample)}
    assert "古筝" in reasons["alone"]
    assert "never ranked" in reasons["adult"]
    assert "never ranked" in reasons["infant"]
    assert "spare" in reasons["spare"]


def test_synonyms_make_one_list_and_unlike_goods_under_one_word_do_not(stock, sample):
    brands = ["青禾", "白鹭", "远山", "溪谷", "晴川", "云杉"]
    washes = [f"{brand}{name}" for brand, name in zip(brands, ["洗面奶", "洁面乳"] * 3, strict=True)]
    strips = [
        "血糖仪家用检测试纸",
        "鱼缸水质检测试纸",
        "化学实验室酸碱试纸",
        "香水闻香试纸",
        "宠物猫瘟试纸",
        "汽车机油试纸",
    ]
    found = stock([{"title": title} for title in washes + strips]).rankings()
    assert [{match.title for match in it.matches} for it in found] == [set(washes)]


def test_a_rare_set_joins_no_list_of_its_pieces(stock, sample):
    rows = [{"id": "named", "title": "氨基酸洗面奶+面霜套装"}, {"id": "nameless", "title": "兰蔻 小黑瓶 30ml+15ml"}]
    assert {"named", "nameless"}.isdisjoint(stock([*sample, *rows]).rankings(top=100, lists=None).products())


def test_a_corrected_type_moves_a_product_between_lists(shop, dresses):
    shop.retype("best-seller", "帐篷")
    shop.retype("never-sold", "连衣裙")
    assert "best-seller" not in shop.ranking(dresses, 100).products()
    assert "never-sold" in shop.ranking(dresses, 100).products()


def test_the_operator_is_told(selling, cli, tmp_path):
    assert "--left-out" in cli(selling, "rankings").err
    rows = cli(selling, "rankings", "--left-out", "11", "--json").rows
    assert [(row["sales_rank"], row["id"]) for row in rows] == [(9, "alone"), (10, "adult"), (11, "spare")]
    for suffix in ("json", "html"):
        selling.rankings(out=tmp_path / f"lists.{suffix}", language="en", notes=True)
    assert json.loads((tmp_path / "lists.json").read_bytes())["left_out"][:3] == rows
    assert rows[0]["reason"] in (tmp_path / "lists.html").read_text("utf-8")
    assert cli(selling, "rankings", "--left-out", "--out", tmp_path / "lists.csv").code == 2
    with pytest.raises(InputError):
        selling.left_out(0)


def test_a_decision_is_a_reason_too(shop):
    assert not shop.left_out(1)
    shop.ban(products="best-seller")
    assert [(it.id, "ban" in it.reason) for it in shop.left_out(1)] == [("best-seller", True)]
