import random

import numpy as np
import pyarrow as pa
import pytest

from kgcopy.writer.config import WriterConfig
from kgcopy.writer.labels import classifier
from kgcopy.writer.labels.kinds import cut_excerpts
from kgcopy.writer.labels.labelling import label_pairs
from kgcopy.writer.labels.names import check_codes
from kgcopy.writer.labels.users import read_clicks, users_by_clicks
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.word_vectors import WordVectors
from warehouse.errors import InputError
from warehouse.inputs import PAIRS
from warehouse.reading.options import ReadOptions

TOPICS = {"looks": ["好看", "花纹", "颜色", "款式"], "use": ["方便", "按钮", "电池", "开关"]}
OTHERS = ["这", "很", "的", "商品", "面料", "设计", "袖子", "棉花"]
WORDS = [*TOPICS["looks"], *TOPICS["use"], *OTHERS]
VECTORS = WordVectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 24)).astype(np.float32))
SCHEMA = PAIRS.append(pa.field("copy_words", pa.list_(pa.string())))
TRUTH = ["looks", "use"] * 40


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    monkeypatch.setattr(classifier, "STEPS", 50)


def topical(stated=0):
    rng, rows = random.Random(0), []
    for number, topic in enumerate(TRUTH):
        words = rng.sample(TOPICS[topic], 2) + rng.sample(OTHERS[:4], 3)
        rows.append(
            {
                "id": str(number),
                "copy": "".join(words),
                "copy_words": words,
                "aspect": topic[0] * (number < stated) or None,
            }
        )
    return pa.Table.from_pylist(rows, SCHEMA)


def aspects(pairs, **settings):
    return label_pairs(pairs, None, VECTORS, WriterConfig(**settings))["aspect"].to_pylist()


def test_a_few_labelled_rows_label_the_rest_under_their_names():
    assert aspects(topical(stated=24), aspect_names={"l": "looks", "u": "use"}) == TRUTH


def test_seed_words_label_copy_that_has_none_of_them():
    assert aspects(topical(), seed_words={"looks": ["花纹"], "use": ["按钮"]}) == TRUTH


def test_the_built_in_seeds_stand_in_for_no_labels_at_all():
    assert aspects(topical()) == ["外观", "功能"] * 40


def test_a_stated_aspect_stands_against_the_classifier():
    rows = topical(stated=40).to_pylist()
    rows[0]["aspect"] = "u"
    assert aspects(pa.Table.from_pylist(rows, SCHEMA))[::40] == ["u", "l"]


@pytest.mark.parametrize(
    ("seeds", "message"), [({"a": ["好看"]}, "only aspect"), ({"a": ["好看"], "b": ["香甜"]}, "seed word of b")]
)
def test_seeds_that_cannot_work_are_refused(seeds, message):
    with pytest.raises(InputError, match=message):
        aspects(topical(), seed_words=seeds)


def test_a_name_for_an_unknown_code_lists_the_codes():
    with pytest.raises(InputError, match=r"aspect 'x'.*l, u"):
        check_codes("aspect", topical(stated=2)["aspect"], {"x": "外观"})


def test_kinds_come_from_the_column_and_then_from_length():
    rows = [
        {"copy": "好" * n, "copy_words": ["好"], "kind": k}
        for n, k in [(12, "材质"), (12, None), (40, None), (90, None)]
    ]
    kinds = label_pairs(pa.Table.from_pylist(rows, SCHEMA), None, VECTORS, WriterConfig())["kind"].to_pylist()
    assert kinds == ["material", "short_highlight", "long_highlight", None]


def test_excerpts_are_short_titles_openings_and_classified_sentences():
    material, design = "这商品的面料很软，棉花很多很多很多。", "这商品的设计很新，袖子很长很长很长。"
    rows = [{"copy": material + design, "short_title": "棉衣"}, {"copy": design + material}]
    excerpts = cut_excerpts(pa.Table.from_pylist(rows, SCHEMA), Segmenter([]), VECTORS, 0).to_pylist()
    found = {(row["kind"], row["copy"]) for row in excerpts}
    assert found >= {("short_title", "棉衣"), ("material", material), ("design", design), ("short_highlight", design)}
    assert ("long_highlight", material + "这商品的设计很新。") in found
    assert all("".join(row["copy_words"]) == row["copy"].replace("，", ",") for row in excerpts)


def users(tmp_path, text):
    (tmp_path / "clicks.csv").write_text(text, "utf-8")
    pairs = pa.table({"id": ["p1", "p2", "p3"], "title": ["甲", "乙", "丙"], "copy": ["一", "二", "三"]})
    found = users_by_clicks(pairs, read_clicks([tmp_path / "clicks.csv"], ReadOptions()))
    return dict(zip(*found.to_pydict().values(), strict=True))


def test_a_large_group_does_not_win_every_pair(tmp_path):
    text = "标题,人群,点击量\n甲,白领,900\n乙,白领,100\n甲,学生,1\n乙,学生,9\n"
    assert users(tmp_path, text) == {"p1": "白领", "p2": "学生"}


def test_dwell_time_weighs_clicks_and_bounces_count_for_nothing(tmp_path):
    text = "id,user,clicks,dwell\np1,a,10,30秒\np2,a,10,3\np1,b,10,3.5\np2,b,10,30\np3,b,999,0.5\n"
    assert users(tmp_path, text) == {"p1": "a", "p2": "b"}


def test_clicks_on_no_pair_are_refused(tmp_path):
    with pytest.raises(InputError, match="id, copy or title"):
        users(tmp_path, "标题,人群,点击量\n丁,白领,9\n")
