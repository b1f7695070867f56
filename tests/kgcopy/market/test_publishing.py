import csv
from contextlib import suppress
from datetime import date, timedelta
from random import Random
from types import SimpleNamespace

import duckdb
import openpyxl
import pytest

from kgcopy import InputError

TAG = "户外露营帐篷"
TODAY = date(2026, 3, 1)


def day(offset):
    return (TODAY + timedelta(offset)).isoformat()


def published(shop, **options):
    return {(it.campaign, it.tag): [row["id"] for row in it.products] for it in shop.published(**options)}


def causes(shop, **options):
    return {it.id: (it.change, it.code) for it in shop.review(**options).products}


def test_the_review_covers_every_refresh_and_decision_since_the_publication(shop, turn_week, write_rows):
    shop.approve(TAG)
    assert shop.review().starter_tags
    shop.publish(least=1, author="小美")
    assert (causes(shop), causes(shop, top=2), shop.review().starter_tags) == ({}, {}, [])
    turn_week()
    shop.refresh(catalog=write_rows("stock.jsonl", [{"id": "canopy", "stock": 0}]))
    [ban] = shop.ban(words="地垫", tag=TAG)
    shop.pin(TAG, "camisole")
    shop.rename(TAG, "去野")
    assert (
        causes(shop).items()
        >= {
            "stool": ("added", "new_product"),
            "camisole": ("added", "pinned"),
            "bag": ("dropped", "left"),
            "canopy": ("dropped", "off_sale"),
            "620000000000000001": ("dropped", "banned"),
        }.items()
    )
    review = shop.review()
    assert (review.published_by, [it.decision for it in review.products if it.code == "banned"]) == (
        "小美",
        [ban.number],
    )
    shop.reject(TAG)
    assert "shelf_withdrawn" in {code for _, code in causes(shop).values()}


def test_what_is_off_sale_leaves_the_storefront_at_once_and_returns_with_its_pin(shop, write_rows):
    shop.approve(TAG)
    shop.pin(TAG, "canopy")
    shop.publish(least=1)
    shop.refresh(catalog=write_rows("out.jsonl", [{"id": "canopy", "stock": 0}]))
    assert "canopy" not in published(shop)[None, TAG] + shop.recall(TAG).ids + shop.market(least=1).products()
    assert [it.code for it in shop.notices()] == ["off_sale"]
    shop.publish(least=1)
    shop.refresh(catalog=write_rows("in.jsonl", [{"id": "canopy", "stock": 3}]))
    assert (shop.recall(TAG).ids[0], causes(shop)["canopy"]) == ("canopy", ("added", "back_on_sale"))


def test_campaigns_are_published_apart_and_show_between_their_dates(cli, shop, monkeypatch):
    monkeypatch.setattr("kgcopy.market.storefront.date", SimpleNamespace(today=lambda: TODAY))
    shop.campaign("春游", TAG, starts=day(0), ends=day(0))
    shop.campaign("夏装", "连衣裙", starts=day(1))
    for name in ("春游", "夏装"):
        assert cli(shop, "publish", "--campaign", name, "--least", 1).code == 0
    assert list(published(shop)) == list(published(shop, campaign="春游")) == [("春游", TAG)]
    assert [(it["name"], it["state"]) for it in cli(shop, "campaigns", "--json").rows] == [
        ("春游", "running"),
        ("夏装", "upcoming"),
    ]
    assert shop.sql("select distinct unnest(tags) from storefront_products")[0].to_pylist() == [TAG]
    shop.ban(products="canopy")
    assert (causes(shop, campaign="春游")["canopy"], causes(shop, campaign="夏装")) == (("dropped", "banned"), {})
    shop.campaign("春游", starts=day(-2), ends=day(-1))
    assert published(shop) == {}
    with pytest.raises(InputError, match="ended"):
        shop.publish(campaign="春游", least=1)
    shop.undo()
    shop.campaign("夏装", reset=True)
    assert [(it.name, it.tags, it.state) for it in shop.campaigns()] == [("春游", [TAG], "running")]


def test_files_are_in_chinese_with_images_and_a_page_holds_nothing_internal(shop, write_rows, tmp_path):
    shop.refresh(catalog=write_rows("more.jsonl", [{"id": "canopy", "image": "//example.com/a.jpg", "备注": "清仓货"}]))
    shop.approve([TAG, "qzxwv"])
    shop.pin(TAG, "canopy")

    def export(name, **options):
        shop.export_market(tmp_path / name, least=1, draft=True, **options)
        return tmp_path / name

    page = export("a.html").read_text("utf-8")
    assert '<img src="https://example.com/a.jpg" alt="" loading="lazy" referrerpolicy="no-referrer">' in page
    assert [word for word in ("qzxwv", "canopy", "置顶", "快照", "清仓货") if word in page] == []
    assert "example.com/a.jpg" not in export("b.html", images=False).read_text("utf-8")
    assert "qzxwv" in export("c.html", notes=True).read_text("utf-8")
    assert "清仓货" not in export("a.json").read_text("utf-8")
    first = next(csv.DictReader(export("a.csv", language="zh").read_text("utf-8-sig").splitlines()))
    assert (first["状态"], first["图片"], first["备注"]) == ("置顶", "https://example.com/a.jpg", "清仓货")
    for sheet in openpyxl.load_workbook(export("a.xlsx", language="zh")):
        assert not any(text.isascii() for text in (sheet.title, *next(sheet.values)))
    assert shop.published() == []


def test_sql_has_the_curated_shelves_and_every_products_tags(shop, write_rows):
    def column(query):
        return shop.sql(query)[0].to_pylist()

    mined, other = column("select tag from product_tags group by tag order by count(*) desc, tag limit 2")
    first = shop.recall(mined).ids[0]
    assert mined in column(f"select tag from product_tags where id = '{first}'")
    shop.approve([TAG, mined])
    shop.reject(other)
    shop.rename(TAG, "去野")
    shop.pin(TAG, "camisole")
    shop.ban(products=first)
    shop.refresh(catalog=write_rows("out.jsonl", [{"id": "canopy", "stock": 0}]))
    query = "select id from curated_shelves where tag = '去野' order by rank"
    with duckdb.connect(shop.folder / "warehouse.duckdb", read_only=True) as analyst:
        assert [id for (id,) in analyst.sql(query).fetchall()] == column(query) == shop.recall(TAG, 50).ids
    assert {"camisole", "lamp", "lamp-again"} <= set(column("select id from storefront_products where '去野' in tags"))
    assert not column(f"from product_tags where tag = '{other}' or id in ('{first}', 'canopy', 'urn')")
    assert {"urn", "canopy", "bag"} & set(column("select id from unreached_products")) == {"urn"}


def test_a_publication_and_the_review_together_give_todays_shelf_whatever_is_decided(shop):
    tag, random = "连衣裙", Random(0)
    shop.approve(tag)
    was, pool = shop.publish(top=4, least=1).products(), shop.recall(tag, 12).ids
    steps = [
        lambda product: shop.ban(products=product, tag=tag),
        lambda product: shop.pin(tag, product, random.randint(1, 6)),
        lambda product: shop.like(tag, product),
        lambda product: shop.unlike(tag, product),
        lambda _: shop.rule(tag, per_type=random.randint(1, 4)),
        lambda _: shop.undo(random.randint(2, 9)),
    ]
    for _ in range(25):
        with suppress(InputError):
            random.choice(steps)(random.choice(pool))
        changed = {it.id for it in shop.review().products}
        assert changed == set(was) ^ set(shop.recall(tag, 4).ids)
    assert changed
