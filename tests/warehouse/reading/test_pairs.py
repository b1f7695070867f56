from datetime import date

import pytest

from warehouse.errors import InputError
from warehouse.inputs import PAIRS
from warehouse.reading.pairs import read_pairs


def test_copies_of_one_product_stay_apart_and_repeats_go(save):
    content = "id,标题,文案,日期\n9,台灯,光线柔和,2024/3/5\n9,台灯,不占地方,\n9,台灯,光线柔和,2024-03-05\n9,台灯,,\n"
    sifted = read_pairs([save("a.csv", content)])
    assert sifted.rows.schema == PAIRS
    assert sifted.rows["date"].to_pylist() == [date(2024, 3, 5), None]
    assert sifted.rejects.select(["line", "reason"]).to_pydict() == {
        "line": [5, 4],
        "reason": ["no copy", "repeats an earlier pair"],
    }


def test_an_id_depends_on_title_copy_and_date_alone(save, save_workbook):
    book = save_workbook({"文案": [["文案", "标题", "日期"], ["柔和", "台灯", date(2024, 3, 5)], ["柔和", "台灯"]]})
    lines = save("a.jsonl", '{"title":"台灯","copy":"柔和"}\n{"title":"台灯","copy":"柔和","date":"2024-03-05"}')
    ids = read_pairs([book]).rows["id"].to_pylist()
    assert len(set(ids)) == 2
    assert ids[::-1] == read_pairs([lines]).rows["id"].to_pylist()


def test_a_pair_id_is_kept_unless_different_pairs_share_it(save):
    ids = read_pairs([save("a.csv", "文案ID,标题,文案\nw1,台灯,甲\nw2,台灯,乙\nw2,台灯,丙\n")]).rows["id"].to_pylist()
    assert ids[0] == "w1"
    assert len(set(ids)) == 3


def test_advertisegen(save):
    path = save("dev.json", '{"content": "类型#裙*风格#简约*裙长#半身裙", "summary": "利落好搭。"}\n')
    (pair,) = read_pairs([path]).rows.select(["title", "copy", "category", "attributes"]).to_pylist()
    assert list(pair.values()) == ["裙 简约 半身裙", "利落好搭。", "裙", "类型#裙*风格#简约*裙长#半身裙"]


def test_content_is_the_copy_beside_a_title_and_a_hash_sign_is_text(save):
    (pair,) = read_pairs([save("a.csv", "title,content\n口红 色号#12,显白\n")]).rows.to_pylist()
    assert (pair["title"], pair["copy"], pair["attributes"]) == ("口红 色号#12", "显白", None)


def test_taodescribe_is_read_once_from_any_of_its_files(save):
    paths = [
        save("train.title", "实 木 茶 几\n\n玻璃 花瓶\n"),
        save("train.desc", "圆 角 ， 稳 当 。\n没有标题\n通透。\n\n"),
        save("train.cond", "<a> <3>\n<b> <0>\n<12> <c>\n"),
        save("train.fact", "茶几是矮桌\n\n\n"),
    ]
    sifted = read_pairs(paths)
    assert sifted.rows.select(["title", "copy", "aspect", "user", "facts", "line"]).to_pydict() == {
        "title": ["实木茶几", "玻璃 花瓶"],
        "copy": ["圆角，稳当。", "通透。"],
        "aspect": ["a", "c"],
        "user": ["3", "12"],
        "facts": ["茶几是矮桌", None],
        "line": [1, 3],
    }
    assert sifted.rejects["reason"].to_pylist() == ["no title"]
    assert read_pairs(paths[1:2]).rows == sifted.rows


def test_taodescribe_files_must_line_up(save):
    save("a.desc", "稳当\n")
    with pytest.raises(InputError, match=r"a\.desc ends after 1 lines"):
        read_pairs([save("a.title", "茶几\n花瓶\n")])


def test_no_files_make_no_pairs():
    assert read_pairs([]).rows == PAIRS.empty_table()
