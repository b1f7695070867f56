from pathlib import Path

import numpy as np
import pytest

from knowledge.glossary import load_glossary
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import WordVectors
from recall.index.arrays import load_columns
from recall.index.entries import save_entries
from recall.index.index import Index
from recall.index.indexing import OFFERED, assemble_index, replace_offers, save_index
from recall.search.concept_files import save_concepts
from recall.search.concepts import Concepts
from recall.search.query import QueryReader
from recall.search.recaller import Recaller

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


def test_shards_and_an_earlier_index_give_the_index_from_scratch(read_products, model, tmp_path_factory):
    whole, earlier, shard, empty, assembled = (tmp_path_factory.mktemp("index") for _ in range(5))
    products, titles = read_products(TITLES[1:])
    save_index(products, titles, *model, whole)

    save_index(*read_products(TITLES[:4]), *model, earlier)
    save_entries(*read_products([]), *model, empty)
    save_entries(*read_products(TITLES[:3:-1]), *model, shard)
    assemble_index(products, [earlier, empty, shard], np.array([1, 2, 3, 6, 5, 4]), assembled)
    assert contents(assembled) == contents(whole)


def opened(read_products, model, titles, folder):
    glossary, encoder, segmenter = model
    save_index(*read_products(titles), *model, folder)
    save_concepts(glossary[:0], encoder, segmenter, folder)
    return Recaller(QueryReader(segmenter, encoder, encoder.words, np.zeros(0), Concepts(folder)), Index(folder))


def test_a_catalog_without_a_word_opens(read_products, model, tmp_path):
    recaller = opened(read_products, model, ["!!!"], tmp_path)
    assert [match.because for match in recaller.recall("裙", 5, raw=True)] == [[]]


def test_a_word_is_a_reason_for_holding_the_letter_of_a_search(read_products, model, tmp_path):
    best = opened(read_products, model, TITLES, tmp_path).recall("P30", 1, raw=True).matches[0]
    assert (best.title, best.because) == (TITLES[2], ["p30pro"])


def test_new_offers_give_the_index_from_scratch(read_products, model, tmp_path_factory):
    earlier, whole, patched = (tmp_path_factory.mktemp("index") for _ in range(3))
    save_index(*read_products(TITLES[:2]), *model, earlier)
    before = contents(earlier)
    products, titles = read_products(TITLES[:2], price=[1.0, 2.0], on_sale=[True, False], shop=["甲", None])
    save_index(products, titles, *model, whole)
    replace_offers(earlier, products.select(OFFERED), patched)
    assert contents(patched) == contents(whole) != before == contents(earlier)


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="counts open files as Linux lists them")
def test_the_shards_of_an_index_hold_no_file_open(read_products, model, tmp_path):
    save_entries(*read_products(TITLES), *model, tmp_path)
    before = len(list(Path("/proc/self/fd").iterdir()))
    shards = [load_columns(tmp_path, "entries") for _ in range(300)]
    assert len(list(Path("/proc/self/fd").iterdir())) < before + 5
    assert len(shards[-1]["type"].to_pylist()) == len(TITLES)
