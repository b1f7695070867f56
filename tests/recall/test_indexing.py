from itertools import chain, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.glossary import load_glossary
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import WordVectors
from recall.index.entries import save_entries
from recall.index.index import Index
from recall.index.indexing import assemble_index, save_index
from recall.index.picks import Picks
from recall.search.query import Query
from recall.search.ranking import Ranker
from recall.search.reasons import because

TITLES = [
    "山岚户外露营帐篷全自动速开防雨",
    "约会连衣裙女法式碎花",
    "华为p30pro手机壳硅胶",
    "!!!",
    "女童性感吊带背心夏季",
    "简约会议桌长桌办公室洽谈",
    "吐司机 家用早餐机",
]


@pytest.fixture(scope="module")
def model():
    glossary, characters = load_glossary(), sorted(set("".join(TITLES)))
    matrix = np.random.default_rng(0).normal(size=(len(characters), 16)).astype(np.float32)
    encoder = Encoder(WordVectors([], matrix[:0]), WordVectors(characters, matrix))
    return glossary, encoder, Segmenter(glossary["name"].to_pylist())


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_shards_and_an_earlier_index_give_the_index_from_scratch(read_products, model, tmp_path_factory, monkeypatch):
    whole, earlier, shard, empty, assembled = (tmp_path_factory.mktemp("index") for _ in range(5))
    products, titles = read_products(TITLES[1:])
    save_index(products, titles, *model, whole)

    save_index(*read_products(TITLES[:4]), *model, earlier)
    save_entries(*read_products([]), *model, empty)
    save_entries(*read_products(TITLES[:3:-1]), *model, shard)
    monkeypatch.setattr("recall.index.postings.FEWEST_AT_ONCE", 7)
    monkeypatch.setattr("recall.index.indexing.ROWS_AT_ONCE", 4)
    assemble_index(lambda: products, [earlier, empty, shard], np.array([1, 2, 3, 6, 5, 4]), assembled)
    assert contents(assembled) == contents(whole)


def test_a_catalog_without_a_word_opens(read_products, model, tmp_path):
    save_index(*read_products(["!!!"]), *model, tmp_path)
    ranker = Ranker(Index(tmp_path), Query(["裙"], np.zeros(16, np.float32), 1.0))
    assert because(ranker, np.array([0]), ["!!!"]) == [[]]


def test_a_word_is_a_reason_for_holding_the_letter_of_a_search(read_products, model, tmp_path):
    save_index(*read_products(TITLES), *model, tmp_path)
    ranker = Ranker(Index(tmp_path), Query(["硅胶", "篷"], np.zeros(16, np.float32), 1.0))
    assert because(ranker, np.arange(3), TITLES[:3]) == [["帐篷"], [], ["硅胶"]]


def test_an_entry_serves_one_product(read_products, model, tmp_path):
    products, titles = read_products(TITLES[:2])
    save_entries(products, titles, *model, tmp_path)
    with pytest.raises(ValueError, match="share"):
        assemble_index(lambda: products, [tmp_path], np.array([0, 0]), tmp_path)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.integers(0, 3), max_size=5), min_size=1, max_size=3), st.randoms())
def test_runs_hold_the_items_of_the_picked_rows(lengths, random):
    edges = [np.cumsum([0, *part]) for part in lengths]
    items = [np.arange(own[-1]) + 100 * part for part, own in enumerate(edges)]
    rows = [held[start:stop] for held, own in zip(items, edges, strict=True) for start, stop in pairwise(own)]
    sources = [row for row in range(len(rows)) if random.random() < 0.8]
    sources[:3] = sources[:3][::-1]
    runs = Picks(list(map(len, lengths)), np.array(sources, int)).runs().within(edges)
    assert list(chain(*runs.of(items))) == [item for row in sources for item in rows[row]]
