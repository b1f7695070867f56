import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.text.normalizing import normalize
from knowledge.text.segmenter import Segmenter

WORDS = ["显瘦", "吐司机", "Air Max", "冯·诺伊曼", "α-熊果苷", "3*4", "2件套", "T恤", "pu"]


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter(WORDS)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("显瘦长裙", "显瘦/长裙"),
        ("简约会议", "简约/会议"),
        ("家用吐司机", "家用/吐司机"),
        ("NIKE air  max跑鞋", "nike/air max/跑鞋"),
        ("chair max", "chair/max"),
        ("冯·诺伊曼α-熊果苷3*4", "冯·诺伊曼/α-熊果苷/3*4"),
        ("12件套", "12/件套"),
        ("pure纯棉T恤", "pure/纯棉/t恤"),
        ("1.5米 4:3 USB3.0 Café", "1.5/米/4:3/usb3.0/café"),
    ],
)
def test_cut(segmenter, text, words):
    assert segmenter.cut(text) == words.split("/")


def test_segmenters_do_not_share_words(segmenter):
    assert "吐司机" not in Segmenter().cut("家用吐司机")
    assert segmenter.is_everyday("长裙") and not segmenter.is_everyday("吐司机")


@settings(derandomize=True, deadline=None)
@given(texts=st.lists(st.text() | st.lists(st.sampled_from([*WORDS, *"1. \n裙"])).map("".join), max_size=5))
def test_a_batch_is_cut_like_its_texts_and_loses_nothing(segmenter, texts):
    cut = segmenter.cut_all(texts).to_pylist()
    assert cut == [segmenter.cut(text) for text in texts]
    assert ["".join(words).replace(" ", "") for words in cut] == [normalize(text).replace(" ", "") for text in texts]
