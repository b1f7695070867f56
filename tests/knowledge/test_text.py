import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.text.normalizing import join_words, normalize, spelling


@pytest.mark.parametrize(
    ("typed", "normal"),
    [
        ("ＩＰｈｏｎｅ\u3000１３", "iphone 13"),
        ("雪紡連衣裙 餅乾", "雪纺连衣裙 饼干"),
        ("乾丰茶 著名 瞭望", "乾丰茶 著名 瞭望"),
        ("H&amp;amp;M &Ocirc;", "h&m ô"),
        ("black&notch", "black&notch"),
        ("\ufeff连\u200b衣裙\t\n女 ", "连衣裙 女"),
        ("Nike™", "nike™"),
    ],
)
def test_normalize(typed, normal):
    assert normalize(typed) == normal


@settings(derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from([*"&＆;；乾餅e\u0301\u200b İ´", "amp", "AMP", "#38", "lt"])).map("".join))
def test_normalizing_twice_changes_nothing(text):
    assert normalize(normalize(text)) == normalize(text)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("轻薄 , 透气 ! 好 .", "轻薄，透气！好。"),
        ("air max 跑鞋", "air max跑鞋"),
        ("1 . 5 米 , 4 : 3 屏 , 1 , 000 克", "1.5米，4:3屏，1,000克"),
        ("v 领 t 恤 30 ° c . . .", "V领T恤30℃……"),
        ("", ""),
    ],
)
def test_join_words(words, text):
    assert join_words(words.split()) == text


@pytest.mark.parametrize(
    ("word", "title", "spelt"),
    [
        ("iphone", "适用iPhone13", "iPhone"),
        ("air", "CHAIR Air", "Air"),
        ("c", "YC-260 2-8℃", "C"),
        ("airmax", "㎡ Air  Max 鞋", "Air  Max"),
        ("连衣裙", "雪紡連衣裙", "連衣裙"),
        ("h&m", "H&amp;M 女装", "H&M"),
        ("长裤", "连衣裙", "长裤"),
    ],
)
def test_spelling(word, title, spelt):
    assert spelling(word, title) == spelt
