"""Files applied to a stored catalog: what they change, and which product each row is."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from warehouse.catalog import Catalog
from warehouse.errors import InputError
from warehouse.reading.catalog import update_catalog
from warehouse.reading.options import ReadOptions

TENT = "露营帐篷户外折叠加厚防雨"


class Shop:
    def __init__(self, save, case):
        self.catalog, self._save, self._case = Catalog.empty(), save, case

    def feed(self, *files, **mode):
        """Each file is a case's name or the text of a CSV file, with `|` between its lines."""
        paths = [
            self._case(file) if file.endswith(".csv") else self._save(f"{at}.csv", file.replace("|", "\n"))
            for at, file in enumerate(files)
        ]
        updated = update_catalog(self.catalog, paths, ReadOptions(), **mode)
        self.catalog, self.reasons = updated.catalog.sorted(), updated.rejects["reason"].to_pylist()
        return self

    def __getitem__(self, names):
        rows = self.catalog.products.to_pylist()
        return {row["id"]: row[names] if isinstance(names, str) else tuple(map(row.get, names)) for row in rows}


@pytest.fixture
def shop(save, case):
    return Shop(save, case)


@pytest.mark.parametrize("is_one_command", [True, False])
def test_an_update_changes_only_the_columns_that_it_has(shop, is_one_command):
    files = ["ban_before.csv", "id,颜色|B1,绿", "ban_after.csv", "price_only.csv"]
    for some in [files] if is_one_command else [[file] for file in files]:
        shop.feed(*some)
    assert shop["title", "category", "price", "sales", "stock", "other:颜色"] == {
        "B1": (TENT, "户外运动", 259, 800, 0, "绿")
    }


def test_a_blank_says_nothing_and_an_unreadable_number_is_unknown(shop):
    assert shop.feed("ban_before.csv").feed("id,price,sales|B1,面议,")["price", "sales"] == {"B1": (None, 800)}


def test_a_feed_may_come_before_its_products_and_cover_more(shop):
    shop.feed("id,库存|B1,4|Z8,1|Z9,1", "ban_before.csv")
    assert (shop["stock"], shop.reasons) == ({"B1": 4}, ["no product has this id"] * 2)
    with pytest.raises(InputError, match="no product has this id"):
        shop.feed("id,price|Z9,1")
    with pytest.raises(InputError, match="has no title column"):
        shop.feed("price_only.csv", replace=True)


@pytest.mark.parametrize("mode", [{}, {"replace": True}])
def test_an_older_row_never_replaces_a_newer_one(shop, mode):
    shop.feed("new.csv").feed("old.csv", **mode)
    assert (shop["price"], shop.reasons) == ({"X1": 399}, ["older than what is stored"])
    assert shop.feed("old.csv", replace=True, force=True)["price"] == {"X1": 99}


def test_each_column_has_its_own_date(shop):
    shop.feed("new.csv").feed("id,库存,日期|X1,3,2027-01-02").feed("id,price,库存,日期|X1,350,9,2027-01-01")
    assert shop["price", "stock"] == {"X1": (350, 3)}


@pytest.mark.parametrize(
    ("off", "on"),
    [
        ("库存|B1,0", "库存|B1,5"),
        ("状态|B1,售罄", "库存|B1,5"),
        ("状态|B1,售罄", "状态|B1,在售"),
        ("库存|B1,0", "库存|B1,有货"),
    ],
)
def test_a_product_comes_back(shop, off, on):
    assert shop.feed("ban_before.csv").feed(f"id,{off}").feed("ban_after.csv")["on_sale"] == {"B1": False}
    assert shop.feed(f"id,{on}")["on_sale"] == {"B1": True}


def test_stock_does_not_relist_a_product(shop):
    assert not shop.feed("status.csv").feed("商品ID,库存|1001,9")["on_sale"]["1001"]


@pytest.mark.parametrize("feed", ["id,是否删除|A001,是|A002,否", "id,action|A001,DELETE", "货号,状态|A001,已删除"])
def test_a_feed_deletes_by_id_and_may_do_so_twice(shop, feed):
    assert list(shop.feed("huohao.csv").feed(feed).feed(feed)["id"]) == ["A002", "A003"]


def test_an_old_deletion_spares_a_newer_product(shop):
    assert list(shop.feed("new.csv").feed("id,deleted,date|X1,1,2024-01-01")["id"]) == ["X1"]


@pytest.mark.parametrize(
    ("first", "second", "counts"),
    [
        ("row_number_id_day1.csv", "row_number_id_day2.csv", (3, 5)),
        ("women.csv", "men.csv", (4, 8)),
        ("shop_a.csv", "shop_b.csv", (3, 6)),
    ],
)
def test_one_file_never_overwrites_anothers_products(shop, first, second, counts):
    before = shop.feed(first)["title"]
    after = shop.feed(second)["title"]
    assert (len(before), len(after)) == counts
    assert before.items() <= after.items()
    assert shop.feed(second, first)["title"] == after
    shop.catalog = Catalog.empty()
    assert shop.feed(first, second)["title"] == after


def test_a_feed_names_the_shop_of_an_id_that_two_have(shop):
    prices = shop.feed("shop_a.csv", "shop_b.csv").feed("商品编码,店铺,价格|1001,乙店,1")["price"]
    assert (prices["1001"], prices["乙店:1001"]) == (129, 1)
    with pytest.raises(InputError, match="several shops have this id"):
        shop.feed("商品编码,价格|1001,2")


@pytest.mark.parametrize("id", ["1", "77", "202600000001"])
def test_one_clashing_id_is_enough_where_the_shops_are_named(shop, id):
    shop.feed(f"id,title,shop|{id},{TENT},甲店").feed(f"id,title,shop|{id},蓝牙耳机,乙店")
    assert sorted(shop["shop"].values()) == ["乙店", "甲店"]
    assert shop["title"][id] == TENT


def test_a_renamed_shop_keeps_its_products(shop):
    assert shop.feed("shop_a.csv").feed("商品编码,商品名称,店铺|1001,法式碎花连衣裙女夏,丙店")["shop"]["1001"] == "丙店"


def test_clashing_ids_with_no_shop_are_refused(shop):
    other = "商品编码,商品名称|1001,不锈钢保温杯|1002,露营帐篷|1003,蓝牙耳机"
    with pytest.raises(InputError, match="1001 was 法式碎花连衣裙女夏, and here it is 不锈钢保温杯"):
        shop.feed("shop_a.csv").feed(other)
    assert shop.feed(other, force=True)["title"]["1002"] == "露营帐篷"


def test_a_product_keeps_its_id_when_its_file_loses_them_and_takes_the_shops_own(shop):
    shop.feed(f"title,category|{TENT},户外").feed("ban_after.csv")
    assert shop["category"] == {"B1": "户外"}
    assert shop.feed(f"title,price|{TENT},5")["price"] == {"B1": 5}


def test_the_id_column_is_the_one_that_the_catalog_goes_by(shop):
    shop.feed("huohao.csv").feed("商品ID,货号,商品名称,价格|612340000011,A003,高腰阔腿裤女薄款,1")
    assert shop["price"] == {"A001": 59, "A002": 79, "A003": 1}
    assert shop.feed("商品ID,价格|612340000011,2")["price"]["A003"] == 2


GOODS = ["露营帐篷", "蕾丝睡衣", "蓝牙耳机", "保温水杯", "实木茶几", "玻璃花瓶", "羊毛围巾"]


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.lists(st.sampled_from(GOODS), min_size=1, unique=True), st.booleans()), min_size=2, max_size=3
    )
)
def test_row_numbers_never_move_an_id_to_other_goods(shop, days):
    shop.catalog = Catalog.empty()
    for titles, replace in days:
        before = shop["title"]
        after = shop.feed("id,title|" + "|".join(f"{n},{t}" for n, t in enumerate(titles, 1)), replace=replace)["title"]
        assert sorted(after.values()) == sorted({*titles, *(() if replace else before.values())})
        assert all(after[id] == title for id, title in before.items() if id in after or title in after.values())


def test_one_sku_of_a_product_sells_out(shop):
    shop.feed(f"商品ID,SKU ID,标题,价格,销量,库存|6001,s1,{TENT},299,800,5|6001,s2,{TENT},499,150,2")
    assert shop.feed("商品ID,SKU ID,库存|6001,s2,0")["price", "stock", "on_sale"] == {"6001": (299, 5, True)}
    assert shop.feed("SKU ID,库存|s1,0|s2,1")["price", "stock", "on_sale"] == {"6001": (499, 1, True)}
    assert shop.feed("SKU ID,状态|s2,下架")["sales", "on_sale"] == {"6001": (950, False)}


def test_variants_by_option_by_parent_and_by_warehouse(shop):
    shop.feed("货号,名称,尺码,销量,库存|A1,衬衫,M,3,0|A1,衬衫,L,4,2|A2,长裙,M,900,0|A2,长裙,L,900,0")
    shop.feed("ID,SKU,Name,Parent,Regular price,Stock|70,tee,T恤,,,|71,tee-m,T恤 - M,tee,59,1|72,,T恤 - L,id:70,69,2")
    shop.feed("商品ID,名称,仓库,库存|W1,茶几,华东,4|W1,茶几,华南,0")
    assert shop["title", "price", "sales", "stock"] == {
        "A1": ("衬衫", None, 7, 2),
        "A2": ("长裙", None, 900, 0),
        "70": ("T恤", 59, None, 3),
        "W1": ("茶几", None, None, 4),
    }


def test_a_parent_is_sold_out_when_its_variants_are(shop):
    shop.feed("ID,Name,Parent,In stock?|70,T恤,,1|71,T恤 - M,id:70,0|72,T恤 - L,id:70,0")
    assert shop["on_sale"] == {"70": False}


def test_shopifys_first_row_has_the_status_of_all(shop):
    shop.feed("Handle,Title,Variant SKU,Variant Price,Status|shirt,衬衫,M,89,draft|shirt,,L,89,")
    assert shop["on_sale"] == {"shirt": False}


def test_a_price_for_the_whole_product_outlasts_a_skus_stock(shop):
    assert shop.feed("sku_rows.csv").feed("商品ID,价格|6001,259").feed("SKU ID,库存|s2,4")["price"] == {"6001": 259}
