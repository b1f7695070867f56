"""Files as platforms export them and as people save them."""

import json
import re
import shlex

import pytest
import xlsxwriter

from kgcopy.ads.impressions import read_impressions
from kgcopy.replies.chats import read_chats
from knowledge.dumps import read_knowledge
from warehouse.errors import InputError
from warehouse.reading.catalog import read_catalog
from warehouse.reading.options import NO_OPTIONS, ReadOptions
from warehouse.reading.pairs import read_pairs

ITEMS = [str(612340000011 + at) for at in range(4)]


def values(path, name, **columns):
    return read_catalog([path], ReadOptions(columns)).rows[name].to_pylist()


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("two_row_header.xlsx", {"price": [59, 60, 61, 62], "sales": [300, 301, 302, 303]}),
        ("hint_row.xlsx", {"id": ["A0", "A1", "A2", "A3"]}),
        ("hyperlink_cells.xlsx", {"id": ITEMS, "url": [f"https://item.taobao.com/item.htm?id={id}" for id in ITEMS]}),
        ("taobao_assistant.csv", {"id": ITEMS, "stock": [200] * 4, "image": [None] * 4}),
        ("shopify_variants.csv", {"id": ["linen-shirt", "floral-dress"], "price": [89, 159], "brand": ["山屿"] * 2}),
        ("shopify_variants.csv", {"image": ["https://img.example.com/1.jpg", "https://img.example.com/3.jpg"]}),
        ("woo_sale_price.csv", {"price": [89, 129, 69, 49], "other:Type": ["simple"] * 4}),
        ("highlight_markup.csv", {"price": [19.9, 12.8, 15]}),
        ("sycm_sales.csv", {"sales": [20, 21, 22, 23], "price": [None] * 4}),
        ("sku_rows.csv", {"price": [299], "sales": [952]}),
        ("huohao.csv", {"id": ["A001", "A002", "A003"]}),
        ("placeholder_id.csv", {"line": [2, 3, 4, 5, 6]}),
        ("zeros.xlsx", {"id": ["000123", "000456"]}),
        ("price_cents.csv", {"price": [129, 59], "sales": [12000, 3000]}),
        ("price_wan.csv", {"price": [12900, 5900], "sales": [12000, 4000]}),
        ("price_cols.csv", {"price": [129, 59], "other:价格(进货)": ["40", "18"]}),
        ("price_forms.csv", {"price": [10000, 3000, 19.9, 9.9, *[None] * 6, 15000, None, None, None, 1500, 39, None]}),
        ("status.csv", {"on_sale": [False, True], "stock": [0, 5]}),
        ("euro_gbk.csv", {"title": ["法式碎花连衣裙女夏", "德国直邮净水壶原价€25", "户外折叠椅便携露营"]}),
    ],
)
def test_a_platforms_export(case, file, expected):
    assert read_catalog([case(file)]).rows.select(list(expected)).to_pydict() == expected


def test_the_other_inputs(case):
    assert len(read_knowledge([case("knowledge_order.csv")], NO_OPTIONS).rows) == 4
    ads = read_impressions([case("adwords_description.csv")]).rows
    assert (len(ads), len(ads["test"].unique())) == (24, 8)
    chats = read_chats([case("chat_no_header.txt")], [], NO_OPTIONS)
    assert sorted(chats["replies"].to_pylist()) == [["下单后会尽快安排发货的"], ["可以开电子发票的"]]


def test_a_stray_cell_is_named_before_the_sheet_is_loaded(case):
    with pytest.raises(InputError, match="XFD5001"):
        read_catalog([case("stray_cell.xlsx")])


@pytest.mark.parametrize(
    "header",
    [
        "商品ID,商品标题,价格,,销量,\n,,成本,零售,昨日,累计",
        "基本信息,,价格,,销量,\n商品ID,商品标题,采购价,售价,今日,近30天",
        "商品,,价格,价格,销量,销量\nID,名称,批发,零售,7天,30天",
        "item_id,title,cost,price,views,sales\n商品ID,商品标题,成本价,价格,浏览量,销量",
        "商品ID,商品标题,成本价,价格,浏览量,销量\n必填,请填写商品的完整名称,选填,数字,,\n示例：A9,夏季连衣裙,1,2,3,4",
        "商品ID,商品标题,成本价,价格,浏览量,销量\nRequired,Max 60 characters,Optional,Required,,",
    ],
)
def test_a_header_of_several_rows(save, header):
    rows = read_catalog([save("a.csv", f"{header}\nA1,实木茶几,20,59,2,300\nA2,玻璃花瓶,9,30,1,40\n")]).rows
    assert rows.select(["id", "price", "sales"]).to_pydict() == {
        "id": ["A1", "A2"],
        "price": [59, 30],
        "sales": [300, 40],
    }


@pytest.mark.parametrize(
    "first", [",实木茶几,面议,无,", ",请勿打扰门牌,,,", ",实木茶几,,,新品", "A0,必填项目登记本,5,3,"]
)
def test_a_first_product_without_numbers_is_no_header(save, first):
    assert len(values(save("a.csv", f"id,标题,价格,销量,\n{first}\nA2,花瓶,9,30,\nA3,台灯,8,2,\n"), "title")) == 3


@pytest.mark.parametrize(
    ("header", "cells", "price"),
    [
        ("价格（单位：分）", "12900", 129),
        ("售价/分", "12900", 129),
        ("price_cents", "12900", 129),
        ("priceInCents", "12900", 129),
        ("价格(千元)", "1.5", 1500),
        ("价格(万)", "1.2万", 12000),
        ("价格(万)", "1.2-1.5", 12000),
        ("价格(分)", "59元", 59),
        ("成本价,供货价", "20,25", None),
        ("价格(成本)", "20", None),
        ("原价,促销价", "159,129", 129),
        ("原价,促销价", "159,0", 159),
        ("吊牌价,售价", "999,", 999),
        ("价格,售价", ",59", 59),
        ("价格", "0.00", None),
    ],
)
def test_which_price_is_read(save, header, cells, price):
    assert values(save("a.csv", f"标题,{header}\n实木茶几,{cells}\n"), "price") == [price]


def test_a_named_price_column_is_the_only_one(save):
    assert values(save("a.csv", "标题,促销价,原价\n茶几,129,159\n"), "price", price="原价") == [159]


def test_an_empty_key_never_wins(save):
    path = save("a.jsonl", json.dumps({"title": None, "name": "实木茶几", "price": "", "售价": 3}))
    assert (values(path, "title"), values(path, "price")) == (["实木茶几"], [3])


@pytest.mark.parametrize(
    ("given", "title"),
    [
        ("冬季&lt;spanclass=H&gt;毛线帽&lt;/span&gt;女", "冬季毛线帽女"),
        ('<font class="skcolor_ljg">手机</font>壳<br/>透明', "手机壳 透明"),
        ("LANC&amp;Ocirc;ME 兰蔻", "LANCÔME 兰蔻"),
        ("<新品>T恤 <XL> A&copy 尺寸<5cm", "<新品>T恤 <XL> A&copy 尺寸<5cm"),
    ],
)
def test_markup_leaves_a_title(save, given, title):
    assert values(save("a.jsonl", json.dumps({"title": given})), "title") == [title]


def test_links_behind_titles_and_in_formulas(tmp_path):
    link = f"https://item.taobao.com/item.htm?id={ITEMS[0]}"
    for name, header in (("a.xlsx", ["标题"]), ("b.xlsx", ["标题", "链接"])):
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            sheet.write_row(1, 1, header)
            if len(header) == 1:
                sheet.write_url(2, 1, link, string="实木茶几")
            else:
                sheet.write(2, 1, "实木茶几")
                sheet.write_formula(2, 2, f'=HYPERLINK("{link}","查看")', value="查看")
        rows = read_catalog([tmp_path / name]).rows
        assert rows.select(["id", "title", "url"]).to_pylist() == [{"id": ITEMS[0], "title": "实木茶几", "url": link}]


@pytest.mark.parametrize(
    ("read", "content", "column", "expected"),
    [
        (read_catalog, "编号,卖点 (主),库存\n7,实木小茶几,3\n", "title", "实木小茶几"),
        (read_catalog, "甲,乙,丙\n7,家具,北欧实木小茶几\n", "title", "北欧实木小茶几"),
        (read_pairs, "7\tx9\t实木茶几\t圆角不怕磕碰\n8\tx2\t玻璃花瓶\t通透又显花色\n", "copy", "圆角不怕磕碰"),
        (read_pairs, "号,甲,乙\n7,实木茶几,圆角不怕磕碰\n", "copy", "圆角不怕磕碰"),
    ],
)
def test_a_hint_works_when_it_is_followed(save, read, content, column, expected):
    path = save("a.csv", content)
    with pytest.raises(InputError) as error:
        read([path])
    words = shlex.split(re.search("--column .*(?=\\.$)", str(error.value))[0])
    options = ReadOptions(dict(word.split("=") for word in words[1::2]))
    assert read([path], options).rows[column][0].as_py() == expected
