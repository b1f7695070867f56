from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagging.mining.ngrams import count_ngrams, encode


def stream_of(rows):
    return encode(pa.array(rows, pa.list_(pa.string())))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.sampled_from("甲乙丙。"))))
def test_counts_agree_with_a_counter(rows):
    stream = stream_of(rows)
    for ngrams in count_ngrams(stream, longest=3, fewest=2):
        runs = Counter(tuple(row[at : at + ngrams.size]) for row in rows for at in range(len(row) - ngrams.size + 1))
        expected = {run: count for run, count in runs.items() if count >= 2 and "。" not in run}
        assert dict(zip(stream.spell(ngrams.first, ngrams.size), ngrams.counts, strict=True)) == expected
        assert np.isfinite(ngrams.cohesion).all()


def test_every_break_is_a_different_neighbour():
    stream = stream_of([["甲", "乙"]] * 4)
    (words,) = count_ngrams(stream, longest=1, fewest=2)
    assert words.entropy(stream.ids[words.starts + 1]) == pytest.approx([0, np.log(4)])
