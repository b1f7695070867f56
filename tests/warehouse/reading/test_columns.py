import pytest

from warehouse.errors import InputError
from warehouse.reading.catalog import read_catalog
from warehouse.reading.options import ReadOptions
from warehouse.reading.pairs import read_pairs


def titles(sifted):
    return sifted.rows["title"].to_pylist()


def test_an_override_spares_the_files_that_it_is_not_for(save):
    options = ReadOptions(columns={"title": "卖点"})
    catalogs = [save("a.csv", "编号,卖点,价格\n7,茶几,3\n"), save("b.csv", "标题\n花瓶\n")]
    assert titles(read_catalog(catalogs, options)) == ["茶几", "花瓶"]
    assert titles(read_pairs([save("c.csv", "标题,卖点\n台灯,光线柔和\n")], options)) == ["台灯"]
    options.check_used()


def test_a_position_spares_files_with_a_header_or_with_numbers_there(save):
    options = ReadOptions(columns={"title": "1", "copy": "2"})
    assert titles(read_pairs([save("a.tsv", "台灯\t光线柔和\n")], options)) == ["台灯"]
    catalogs = [save("b.csv", "品牌,标题\n木语,茶几\n"), save("c.csv", "810045,玻璃花瓶,39.00\n")]
    assert titles(read_catalog(catalogs, options)) == ["茶几", "玻璃花瓶"]


def test_the_narrowest_scope_wins(save):
    paths = [save(name, f"标题,甲,乙\n零{name},一{name},二{name}\n") for name in ("a.csv", "b.csv")]
    options = ReadOptions(columns={"b.csv.title": "3", "catalog.title": "甲", "pairs.title": "标题"})
    assert titles(read_catalog(paths, options)) == ["一a.csv", "二b.csv"]


def test_an_empty_override_leaves_a_field_unread(save):
    path = save("a.csv", "id,title\n5,茶几\n5,花瓶\n")
    assert titles(read_catalog([path], ReadOptions(columns={"id": ""}))) == ["茶几", "花瓶"]


@pytest.mark.parametrize(
    "settings",
    [{"columns": {"title": "卖点"}}, {"columns": {"titel": "标题"}}, {"columns": {"price": "9"}}, {"sheet": "商品"}],
)
def test_an_option_that_fits_no_file_is_refused(save, settings):
    options = ReadOptions(**settings)
    read_catalog([save("a.csv", "标题\n茶几\n")], options)
    with pytest.raises(InputError, match=r"--column|--sheet"):
        options.check_used()
