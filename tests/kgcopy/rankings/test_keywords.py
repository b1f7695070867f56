import numpy as np

from kgcopy.guard.law import Law
from kgcopy.rankings.arranging import unstated
from kgcopy.rankings.keywords import TitleFacts
from knowledge.products.reader import glossary_reader
from knowledge.products.record import Record
from knowledge.products.table import readings_table


def keywords(titles, name, kind):
    reader = glossary_reader()
    facts = TitleFacts(readings_table(reader.read(list(map(Record, titles)))), reader.names, Law.load())
    found = facts.keywords(np.arange(len(titles)), name, kind, 1)
    return [[word for word, has in zip(found.words, row, strict=True) if has] for row in found.stated]


def test_keywords_come_in_the_order_of_a_title():
    assert keywords(["碎花连衣裙女法式时尚显瘦"], "连衣裙", "服装") == [["显瘦", "法式", "碎花"]]


def test_a_word_about_a_part_a_gift_or_what_is_lacking_is_no_keyword():
    titles = ["真皮沙发", "真皮拼接沙发", "沙发送真皮抱枕", "非真皮沙发"]
    assert keywords(titles, "沙发", "家具") == [["真皮"], [], [], []]


def test_an_option_of_one_sku_or_one_of_a_choice_is_no_keyword():
    name = "2024年新款连衣裙女" + "长裙" * 10
    titles = [f"{name}碎花 M", f"{name} 碎花 M", "高腰低腰连衣裙"]
    assert keywords(titles, "连衣裙", "服装") == [["碎花"], [], []]


def test_a_name_that_says_whom_it_is_for_gets_no_second_audience():
    assert keywords(["学生书包"], "书包", "箱包") == [["学生"]]
    assert keywords(["学生儿童书包"], "儿童书包", "箱包") == [[]]


def test_a_pinned_title_must_state_each_keyword():
    assert unstated("ＩＮＳ风真皮沙发", ["ins风", "真皮"]) is None
    assert unstated("真皮纹沙发", ["真皮"]) == "真皮"
    assert unstated("不防水的手表", ["防水"]) == "防水"
