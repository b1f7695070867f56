import pytest

from warehouse.errors import InputError
from warehouse.inputs import PRODUCTS, REJECTS
from warehouse.reading.catalog import read_catalog
from warehouse.reading.options import ReadOptions

HEADERLESS = "810045,1,北欧风实木小茶几 圆角,399.00\n810046,2,法式碎花连衣裙 收腰,129.50\n"


def column(paths, name, **options):
    return read_catalog(paths, ReadOptions(**options)).rows[name].to_pylist()


def test_products_have_the_schema_and_unknown_is_not_zero(save):
    sifted = read_catalog(
        [save("a.csv", "商品ID,宝贝标题,价格(元),销量\n007, 实木茶几 ,¥399,已售1万+\n8,碎花裙,,无\n")]
    )
    assert (sifted.rows.schema, sifted.rejects.schema) == (PRODUCTS, REJECTS)
    assert sifted.rows.select(["id", "title", "price", "sales"]).to_pylist() == [
        {"id": "007", "title": "实木茶几", "price": 399, "sales": 10000},
        {"id": "8", "title": "碎花裙", "price": None, "sales": None},
    ]


def test_no_files_make_an_empty_catalog():
    assert read_catalog([]).rows == PRODUCTS.empty_table()


def test_a_text_file_is_one_title_a_line(save):
    titles = ["茶几, 圆角", '"云感"四件套, 纯棉', "碎花裙, 收腰"]
    assert column([save("a.txt", "\n\n".join(titles))], "title") == titles


def test_columns_without_a_header_are_found_by_what_they_hold(save):
    row = read_catalog([save("a.csv", HEADERLESS, "gbk")]).rows.to_pylist()[1]
    assert (row["id"], row["title"], row["price"], row["sales"]) == ("810046", "法式碎花连衣裙 收腰", 129.5, None)


def test_two_columns_that_could_be_the_title_need_an_override(save):
    path = save("a.csv", "1,实木小茶几,圆角不磕碰\n2,碎花连衣裙,收腰很显瘦\n")
    with pytest.raises(InputError, match="2: 实木小茶几"):
        read_catalog([path])
    assert column([path], "title", columns={"title": "3"}) == ["圆角不磕碰", "收腰很显瘦"]


def test_a_header_of_unknown_names_is_not_a_product(save):
    path = save("a.csv", "甲,乙\n实木茶几,399\n")
    with pytest.raises(InputError, match="Its columns are 甲, 乙"):
        read_catalog([path])
    assert column([path], "title", columns={"title": "1"}) == ["实木茶几"]


def test_missing_ids_come_from_links_and_then_titles(save):
    links = [
        "//world.tmall.com/item/111222333.htm#detail",
        "https://item.taobao.com/item.htm?spm=a1&id=444555666&ad_id=9",
        "http://item.jd.com/777888.html",
        "https://click.simba.taobao.com/cc_im?id=5",
    ]
    ids = column([save("a.csv", "编号,名称,链接\n" + "".join(f"{n},裙{n},{u}\n" for n, u in enumerate(links)))], "id")
    assert ids == ["111222333", "444555666", "777888", *column([save("b.txt", "裙3")], "id")]


def test_a_title_hash_ignores_unicode_form_and_no_break_spaces(save):
    assert column([save("a.txt", "Caf\u00e9 杯")], "id") == column([save("b.txt", "Cafe\u0301\xa0杯")], "id")


def test_rounded_and_placeholder_ids_merge_no_products(save, caplog):
    ids = column(
        [save("a.csv", 'id,title\n6.2E+17,茶几\n6.2E+17,花瓶\n-,台灯\n-,地毯\n"1,024",靠垫\n12.0,抱枕\n')], "id"
    )
    assert len(set(ids)) == 6
    assert ids[-2:] == ["1024", "12"]
    assert "rounded 2 ids, such as 6.2E+17 at line 2" in caplog.text


def test_an_id_that_a_workbook_cannot_hold_is_reported(save_workbook, caplog):
    ids = column([save_workbook({"商品": [["id", "title"], [538510290882, "茶几"], [6.2e17, "花瓶"]]})], "id")
    assert ids[0] == "538510290882"
    assert ids[1].startswith("t")
    assert "rounded 1 ids" in caplog.text


def test_row_numbers_in_two_files_do_not_collide_but_real_ids_do(save):
    first = save("a.csv", "id,title\n1,茶几\n2,花瓶\n")
    assert len(column([first, save("b.csv", "id,title\n1,台灯\n2,地毯\n")], "id")) == 4
    assert column([first, save("c.csv", "id,title\n1,茶几\n2,玻璃花瓶\n")], "title") == ["茶几", "玻璃花瓶"]


def test_the_latest_row_wins_and_the_others_are_rejects(save):
    dated = save("a.csv", "更新时间,id,title,销量\n2024/11/14,a1,新,30\n2024/11/7,a1,旧,20\n")
    sifted = read_catalog([dated])
    assert sifted.rows["sales"].to_pylist() == [30]
    assert sifted.rejects.select(["line", "text"]).to_pylist() == [{"line": 3, "text": "旧"}]
    assert column([dated, save("b.csv", "id,title\na1,次新\na1,最新\n")], "title") == ["最新"]
    assert column([dated, save("c.csv", "日期,id,title\n2024-01-01,a1,更旧\n")], "title") == ["新"]


def test_footers_and_overlong_titles_are_not_products(save):
    sifted = read_catalog([save("a.csv", f"名称,价格\n茶几,3\n{'长' * 1001},4\n合计,7\n导出时间：今天\n```\n")])
    assert sifted.rows["title"].to_pylist() == ["茶几"]
    assert sifted.rejects["reason"].to_pylist() == ["title too long", *["not a product"] * 3]


def test_a_title_without_a_word_is_no_product(save):
    path = save("a.txt", "实木茶几\n&nbsp;\n\u200d！\n碎花&amp;裙\n")
    assert column([path], "title") == ["实木茶几", "碎花&裙"]
