import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from tagging.tag2tag import ALIGNMENTS, align, strongest_keywords, weigh_keywords


def aligned(title, copy, attention, tags):
    # A row before and a slice after it, as batches of a run have.
    titles, copies = pa.array([["别的"], title])[1:], pa.array([["别的"], copy])[1:]
    matrices = pa.array([[1.0], np.ravel(attention)], pa.list_(pa.float32()))[1:]
    return [(row["tag"], row["keyword"]) for row in align(titles, copies, matrices, tags).to_pylist()]


def alignments(pairs):
    return pa.Table.from_pylist([{"row": at, "tag": t, "keyword": k} for at, (t, k) in enumerate(pairs)], ALIGNMENTS)


def test_a_tag_of_several_words_goes_to_the_keyword_that_they_attended_to_most():
    attention = [[0.9, 0.1], [0.6, 0.4], [0.1, 0.9]]
    assert aligned(["碎花", "直筒"], ["能", "修饰", "腿型"], attention, ["修饰腿型"]) == [("修饰腿型", "直筒")]


def test_the_tag_itself_numbers_and_lone_characters_are_passed_over():
    assert aligned(["显瘦", "2020", "女", "收腰"], ["显瘦"], [[0.5, 0.3, 0.2, 0.0]], ["显瘦"]) == [("显瘦", "收腰")]
    assert aligned(["显瘦"], ["显瘦"], [[1.0]], ["显瘦"]) == []


def test_a_keyword_that_stands_behind_every_tag_weighs_less():
    table = weigh_keywords(
        alignments([("通勤", "新款"), ("通勤", "西装"), ("遮肉", "新款"), ("露营", "新款")]), "expert"
    )
    assert strongest_keywords(table, pa.array(["通勤", "别的"])).to_pylist() == [["西装", "新款"], []]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("甲乙丙"), st.integers(0, 50).map(str)), max_size=150))
def test_each_tags_weights_sum_to_one(pairs):
    totals = weigh_keywords(alignments(pairs), "expert").group_by("tag").aggregate([("weight", "sum")])
    assert set(totals["tag"].to_pylist()) == {tag for tag, _ in pairs}
    assert np.allclose(totals["weight_sum"].to_numpy(), 1)
