import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from tagging.mining.mentions import find_mentions


def mentions(rows, tags):
    return [tuple(row.values()) for row in find_mentions(pa.array(rows, pa.list_(pa.string())), tags).to_pylist()]


def test_tags_match_on_word_boundaries():
    rows = [["简约", "会议"], [], ["约会", "时", "修饰", "腿型"], ["修饰"], ["腿型"]]
    assert mentions(rows, ["约会", "修饰腿型"]) == [(2, 0, 1, "约会"), (2, 2, 4, "修饰腿型")]


def test_a_tag_comes_back_as_it_was_typed():
    assert mentions([["很", "ins", "风"]], ["INS 风", ""]) == [(0, 1, 3, "INS 风")]


def test_slices_and_chunks_count_rows_from_their_start():
    words = pa.array([["通勤"], ["度假"], ["去", "通勤"]])
    assert find_mentions(words[1:], ["通勤"])["row"].to_pylist() == [1]
    assert find_mentions(pa.chunked_array([words, words]), ["通勤"])["row"].to_pylist() == [0, 2, 3, 5]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(st.text("甲乙a", min_size=1, max_size=2))), st.sets(st.text("甲乙a", min_size=1, max_size=4)))
def test_agrees_with_trying_every_span(rows, tags):
    expected = [
        (row, start, end, "".join(words[start:end]))
        for row, words in enumerate(rows)
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
        if "".join(words[start:end]) in tags
    ]
    assert mentions(rows, sorted(tags)) == expected
