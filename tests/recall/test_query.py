"""How tags are read. No vector decides any of it, so the encoder is random."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.glossary import load_glossary
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import WordVectors
from recall.search.concept_files import save_concepts
from recall.search.concepts import Concepts
from recall.search.query import QueryReader
from recall.search.reading import TagReading

OWN = [
    ("过年穿", "scene", "过年时穿的衣服，比如红色毛衣、旗袍和唐装，不包括对联"),
    ("果汁", None, "果汁是以水果为原料的饮品，包括苹果汁、橙汁和果汁饮料。"),
    ("夜猫子", None, "咖啡、眼霜和台灯"),
    (
        "通勤",
        None,
        "通勤是指从家中往返工作地点的过程，是工业化社会的必然现象，十九世纪以前市民主要步行上班，后来才有汽车。",
    ),
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    glossary, folder = load_glossary(), tmp_path_factory.mktemp("concepts")
    own = [{"id": name, "name": name, "kind": kind, "description": text, "builtin": False} for name, kind, text in OWN]
    characters = sorted(set("".join(glossary["name"].to_pylist())))
    matrix = np.random.default_rng(0).normal(size=(len(characters), 32)).astype(np.float32)
    encoder, segmenter = Encoder(WordVectors([], matrix[:0]), WordVectors(characters, matrix)), Segmenter()
    save_concepts(pa.concat_tables([glossary, pa.Table.from_pylist(own, glossary.schema)]), encoder, segmenter, folder)
    reader = QueryReader(segmenter, encoder, encoder.words, np.zeros(0), Concepts(folder))
    return lambda tag: TagReading.of(reader.read(tag))


@pytest.mark.parametrize(
    ("tag", "needs", "goods", "excluded"),
    [
        ("小个子通勤", ["小个子", "通勤"], [], []),
        ("送女友的口红", ["送女友"], ["口红"], []),
        ("宿舍神器", ["宿舍"], [], []),
        ("多巴胺穿搭", ["多巴胺穿搭"], ["穿搭"], []),
        ("送妈妈的围巾和手套", ["送妈妈"], ["围巾", "手套"], []),
        ("不加绒卫衣", [], ["卫衣"], ["加绒"]),
        ("不含酒精的饮料", [], ["饮料"], ["酒精"]),
        ("通勤穿搭，不要裙子", ["通勤穿搭"], ["穿搭"], ["裙子"]),
        ("送女友不要口红和香水", ["送女友"], [], ["口红", "香水"]),
        ("除了口红以外的彩妆", [], ["彩妆"], ["口红"]),
        ("送长辈（白酒除外）", ["送长辈"], [], ["白酒"]),
        ("非真皮沙发", [], ["沙发"], ["真皮"]),
        ("无糖饼干", [], ["饼干"], ["糖"]),
        ("不累脚", ["不累脚"], [], []),
        ("不锈钢保温杯", [], ["保温杯"], []),
        ("无线鼠标", [], ["鼠标"], []),
        ("包", [], ["包"], []),
    ],
)
def test_a_tag_is_read_into_its_parts(read, tag, needs, goods, excluded):
    reading = read(tag)
    assert (reading.needs, reading.goods, reading.excluded) == (needs, goods, excluded)


def test_the_reading_is_told_in_words(read):
    assert str(read("200元以内送女友的口红，不要哑光")) == "for 送女友; goods 口红; without 哑光; price up to 200"
    assert "帐篷" in read("露营").served_by


def test_a_users_description_replaces_the_glossarys(read):
    reading = read("过年穿")
    assert reading.is_described
    assert {"红色毛衣", "旗袍", "唐装"} <= set(reading.served_by)
    assert reading.excluded == ["对联"]
    assert read("夜猫子").served_by == ["咖啡", "眼霜", "台灯"]


def test_an_encyclopedias_prose_teaches_no_shelf(read):
    assert not read("通勤").is_described
    assert not read("果汁").is_described


PIECES = [
    "不",
    "不要",
    "除了",
    "以外",
    "除外",
    "无",
    "和",
    "或",
    "的",
    "、",
    "口红",
    "裙",
    "通勤",
    "x9",
    "0",
    "元",
    "以内",
    "百",
    " ",
    "!",
    "龘",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip))
def test_any_tag_can_be_read(read, tag):
    reading = read(tag)
    assert all(reading.excluded)
    assert set("".join([*reading.needs, *reading.goods, *reading.excluded])) <= set(tag)
