import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.writer import writer as module
from kgcopy.writer.brief import Brief
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.writer import Writer
from warehouse.errors import InputError

WORDS = st.sampled_from(["羊毛", "网眼", "外套", "鞋子", "新款", "沙滩", "air max", "冯·诺伊曼", "。", "<PAD>"])
BRIEFS = st.builds(
    Brief,
    title=st.lists(WORDS, min_size=1, max_size=9),
    knowledge=st.lists(WORDS, max_size=30),
    aspect=st.sampled_from([None, "a", "unseen"]),
    style=st.lists(WORDS, max_size=2),
    length=st.sampled_from([None, 20]),
)
PLAIN = Decoding(max_words=14, coverage_penalty=0)


def write(writer, *briefs):
    return list(writer.write(briefs, PLAIN))


def test_an_unseen_brand_is_copied_whole(writer):
    (copy,) = write(writer, Brief(["air max", "新款", "羊毛", "外套"], ["常见于", "沙滩"], aspect="a"))
    assert "".join(copy.words) == "air max的外套很保暖,适合度假,好看。"


def test_a_changed_description_changes_the_copy(writer, shop):
    for place, scene in shop.scenes.items():
        (copy,) = write(writer, Brief(["acme", "网眼", "鞋子"], ["常见于", place]))
        assert set(copy.words) & set(shop.scenes.values()) == {scene}


def test_the_aspect_changes_the_copy(writer, shop):
    for aspect, ending in shop.endings.items():
        (copy,) = write(writer, Brief(["acme", "网眼", "鞋子"], ["常见于", "沙滩"], aspect=aspect))
        assert copy.words[-2] == ending


def test_a_style_word_is_worked_in(writer, shop):
    for ending in shop.endings.values():
        (copy,) = write(writer, Brief(["acme", "网眼", "鞋子"], ["常见于", "沙滩"], style=[ending]))
        assert ending in copy.words


def test_attention_finds_the_title_word_behind_a_copy_word(writer, shop):
    rows = shop.pairs(40, seed=1).to_pylist()
    briefs = [Brief(row["title_words"], row["knowledge_words"]) for row in rows]
    for brief, copy in zip(briefs, writer.read(briefs, [row["copy_words"] for row in rows]), strict=True):
        brand, _, product, _, material = (brief.title[place] for place in copy.attention.argmax(1)[:5])
        assert (brand, product, shop.benefits.get(material)) == (copy.words[0], copy.words[2], copy.words[4])


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(BRIEFS, min_size=2, max_size=5))
def test_a_title_gives_the_same_copy_alone_and_in_any_batch(writer, briefs):
    for brief, together in zip(briefs, write(writer, *briefs), strict=True):
        (alone,) = write(writer, brief)
        assert alone.words == together.words
        assert together.attention.shape == (len(alone.words), len(brief.title))
        np.testing.assert_allclose(alone.attention, together.attention, atol=1e-4)
        np.testing.assert_allclose(together.attention.sum(1), 1, atol=1e-5)


def test_search_with_its_cache_scores_a_copy_as_reading_does(writer):
    briefs = [Brief(["acme", "羊毛", "帽子"], style=["好看"], length=22), Brief(["zed", "橡胶", "新款", "鞋子"])]
    written = list(writer.write(briefs, Decoding(coverage_penalty=0, repeat_penalty=0, length_penalty=1)))
    read = writer.read(briefs, [copy.words for copy in written])
    assert [copy.score for copy in read] == pytest.approx([copy.score for copy in written], abs=1e-4)


def test_very_long_and_empty_texts_keep_their_shape(writer):
    brief = Brief(["acme", *["羊毛", "外套"] * 100], ["沙滩"] * 500)
    long, empty = writer.read([brief, brief], [["很", "保暖", "生词"] * 100, []])
    (written,) = write(writer, brief)
    assert (long.attention.shape, empty.attention.shape) == ((300, 201), (0, 201))
    assert written.attention.shape == (len(written.words), 201)
    np.testing.assert_allclose(long.attention.sum(1), 1, atol=1e-5)


def test_output_streams_in_order(writer, monkeypatch):
    monkeypatch.setattr(module, "WINDOW", 4)
    endless = (Brief([f"n{n}", "羊毛", "外套", "新款", "正品"][: 5 - n % 3]) for n in itertools.count())
    copies = itertools.islice(writer.write(endless, PLAIN), 6)
    assert [copy.words[0] for copy in copies] == [f"n{n}" for n in range(6)]


def test_an_empty_title_is_refused(writer):
    with pytest.raises(InputError, match="no words"):
        write(writer, Brief([]))


def test_a_missing_or_damaged_writer_is_reported(tmp_path):
    with pytest.raises(InputError, match="missing or damaged"):
        Writer.load(tmp_path)
    (tmp_path / "writer.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="missing or damaged"):
        Writer.load(tmp_path)
