import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.glossary import load_glossary
from knowledge.linking.linker import Linker
from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.terms import TYPE_WEIGHT, find_terms

TITLES = ["雪纺连衣裙女夏连衣裙", "！！", "苹果手机壳硅胶", "qzx 9", "不锈钢保温杯"]


@pytest.fixture(scope="module")
def read():
    glossary = load_glossary()
    segmenter = Segmenter(glossary["name"].to_pylist())
    linker = Linker(glossary, segmenter)
    return lambda titles: LinkedTitles.read(titles, segmenter, linker), glossary, segmenter


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.lists(st.integers(0, len(TITLES) - 1), max_size=6))
def test_joining_and_taking_equals_reading_afresh(read, rows):
    link = read[0]
    taken = LinkedTitles.join([link(TITLES[:2]), link(TITLES[2:])]).take(np.array(rows, np.int64))
    assert taken == link([TITLES[row] for row in rows])


def test_a_title_has_each_term_once_with_its_product_type_counted_more(read):
    link, glossary, segmenter = read
    terms = find_terms(link(TITLES), glossary, segmenter)
    first = terms.of_title[[0]]
    weights = dict(zip(terms.words.take(first.indices).to_pylist(), first.data, strict=True))
    assert len(weights) == first.nnz
    assert (weights["连衣裙"], weights["雪纺"]) == (TYPE_WEIGHT, 1)
    assert terms.of_title[[1]].nnz == 0
