import subprocess
import sys

import pytest

from kgcopy import Workspace
from kgcopy.ads.limits import units

TITLES = [
    "商场同款哈吉斯男士纯棉长袖衬衫春季商务休闲",
    "鸡肉无谷全价猫粮10kg成猫幼猫通用",
    "不加绒薄款连帽卫衣女宽松",
    "青禾304不锈钢保温杯500ml便携防漏",
]


@pytest.mark.parametrize(("text", "count"), [("Red mug", 7), ("保温杯，500ml", 13), ("耐热100℃", 9), ("café", 4)])
def test_a_chinese_character_is_two_units(text, count):
    assert units(text) == count


@pytest.mark.parametrize(("title_limit", "body_limit"), [(None, None), (8, 40), (14, 60), (60, 200)])
def test_a_shorter_ad_fits_its_limits_and_means_the_same(tmp_path, title_limit, body_limit):
    ads = Workspace(tmp_path).write_ads(TITLES, n=2, title_limit=title_limit, body_limit=body_limit)
    for ad in ads:
        assert 0 < units(ad.ad_title) <= (title_limit or 30) and 0 < units(ad.ad_body) <= (body_limit or 90)
        text = f"{ad.ad_title} {ad.ad_body}".replace("商场同款哈吉斯", "").replace("不加绒", "").replace("无谷", "")
        assert not [word for word in ("同款", "谷", "*", "加绒") if word in text]


def test_a_notice_and_regulated_goods_get_a_reason_and_no_ad(tmp_path):
    for ad in Workspace(tmp_path).write_ads(["公告：春节放假通知", "中华香烟 硬盒 整条", "!!!"]):
        assert (ad.ad_title, ad.ad_body, bool(ad.reason)) == (None, None, True)


def test_ads_and_summaries_need_no_torch(tmp_path):
    code = (
        "import sys, kgcopy; shop = kgcopy.Workspace(sys.argv[1]);"
        "assert shop.write_ads('不锈钢保温杯')[0].ad_body and shop.summarize('大桥周六封闭。')[0].summary;"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "shop"], check=True)


@pytest.mark.parametrize(
    ("title", "kept"),
    [
        ("青禾新款蒸笼纸一次性家用圆形", "蒸笼纸"),
        ("青禾油烟机搭配不锈钢燃气灶", "油烟机搭配不锈钢燃气灶"),
        ("青禾风吹饼红薯味172g*1盒", "风吹饼"),
    ],
)
def test_goods_that_cannot_be_explained_get_an_ad_in_the_titles_words_and_order(tmp_path, title, kept):
    (ad,) = Workspace(tmp_path).write_ads(title)
    for part in (ad.ad_title, ad.ad_body):
        rest = iter(title)
        assert kept in part and all(character in rest for character in part if character not in "，。")
