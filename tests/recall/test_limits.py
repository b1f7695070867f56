from datetime import date

import pytest

from recall.search.limits import is_of_another_year, take_price, zodiac_year

NO_PRICES = """
二次元 三元牛奶 万圣节 12岁以上玩具 200斤以上 100块拼图 4块装香皂 520礼物
一元复始 2021元旦 十字绣 80内衣 iphone13以上 超过2米的床 百搭 2024元宵节
"""


@pytest.mark.parametrize(
    ("tag", "rest", "low", "high"),
    [
        ("200元以内送女友", "送女友", None, 200),
        ("百元以内连衣裙", "连衣裙", None, 100),
        ("千元以上腕表", "腕表", 1000, None),
        ("100-300元的耳机", "的耳机", 100, 300),
        ("五十到一百五十块零食", "零食", 50, 150),
        ("不超过两百五的礼物", "的礼物", None, 250),
        ("预算3k笔记本", "笔记本", None, 3000),
        ("¥400左右口红", "口红", 300, 500),
        ("9.9元包邮好物", "好物", None, 9.9),
        ("50以下文具", "文具", None, 50),
        ("百元好物", "好物", None, 200),
        ("一万二以上", "", 12_000, None),
    ],
)
def test_a_price_is_taken_out_of_a_tag(tag, rest, low, high):
    text, *limits = take_price(tag)
    assert (text.strip(), *limits) == (rest, low, high)


@pytest.mark.parametrize(
    "tag",
    NO_PRICES.split(),
)
def test_other_numbers_are_no_price(tag):
    assert take_price(tag) == (tag, None, None)


@pytest.mark.parametrize(
    ("tag", "today", "animal"),
    [
        ("本命年", date(2024, 6, 1), "龙"),
        ("本命年", date(2024, 11, 11), "蛇"),
        ("生肖吊坠", date(2025, 1, 10), "蛇"),
        ("虎年本命年", date(2025, 1, 10), "虎"),
        ("属猪的礼物", date(2025, 1, 10), "猪"),
        ("金属鼠标垫", date(2025, 1, 10), None),
    ],
)
def test_a_tag_about_the_zodiac_means_the_year_that_shops_are_selling(tag, today, animal):
    assert zodiac_year(tag, today) == animal


@pytest.mark.parametrize(
    ("title", "is_stale"),
    [
        ("2020本命年手机壳", True),
        ("招财鼠红绳", True),
        ("2025蛇年红袜", False),
        ("十二生肖龙吊坠", False),
        ("牛皮红腰带", False),
    ],
)
def test_goods_of_other_years_are_told_by_their_date_or_animal(title, is_stale):
    assert is_of_another_year(title, "蛇") == is_stale
