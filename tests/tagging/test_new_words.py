import random

import pytest

from knowledge.text.segmenter import Segmenter
from tagging.mining.new_words import NEW_WORDS, discover_words, segmentation_words

FILLERS = "家用 早餐 白色 小型 自动 厨房 夏季 宽松 女装 学生 加厚 简约 复古 户外 便携 新款 棉质 长袖 黑色 儿童"
PLANTED = ["吐司机", "少女感", "修饰腿型", "这款连衣裙", "雪纺连衣裙", "雪纺", "30片装", "修身显瘦", "显瘦"]


@pytest.fixture(scope="module")
def texts():
    dice, fillers = random.Random(0), FILLERS.split()
    return ["".join([*dice.sample(fillers, 3), word, *dice.sample(fillers, 3)]) for word in PLANTED * 20]


def test_finds_words_and_phrases_but_no_fragments(texts):
    words = set(discover_words(texts)["word"].to_pylist())
    assert {"吐司机", "少女感", "修饰腿型", "显瘦"} <= words
    assert words.isdisjoint({"款连衣裙", "片装", "饰腿型", "连衣裙", "修身显"})


def test_segmentation_is_repaired_and_no_word_is_swallowed(texts):
    segmenter = Segmenter(segmentation_words(discover_words(texts)))
    assert segmenter.cut("吐司机雪纺连衣裙修身显瘦") == ["吐司机", "雪纺", "连衣裙", "修身", "显瘦"]


def test_order_and_repeats_change_nothing(texts):
    assert discover_words(texts[::-1] + texts[:9] * 50) == discover_words(texts)


@pytest.mark.parametrize("texts", [[], [""], ["abc 123"], ["好"]])
def test_nothing_to_find(texts):
    assert discover_words(texts) == NEW_WORDS.empty_table()
