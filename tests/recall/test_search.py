"""The search on a catalog that is large enough for lists, bitmaps and compiled code, against scoring every product."""

import gc
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.glossary import load_glossary
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import WordVectors, unit
from recall.index import exact
from recall.index.index import Index
from recall.index.indexing import save_index
from recall.index.neighbours import EXACT_UP_TO
from recall.search.lexical import gram_codes
from recall.search.primitives import EVERY
from recall.search.query import Query, QueryReader
from recall.search.ranking import Ranker
from recall.search.recaller import LARGE_BATCH, Recaller
from recall.shelves.shelves import Filters
from warehouse.errors import InputError

pytestmark = pytest.mark.usefixtures("few_lists")

GLOSSARY = load_glossary()
NAMES = GLOSSARY["name"].to_pylist()[::9]
COUNT = EXACT_UP_TO + 2001

seeded = settings(derandomize=True, deadline=None, max_examples=40)
phrases = st.lists(st.sampled_from([*NAMES, "x9", "龘", "!"]), min_size=1, max_size=4).map("".join)
shares = st.sampled_from([1, 0.5, 0.05, 0.002])


@pytest.fixture(scope="module")
def warm(read_products, tmp_path_factory):
    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("index")
    topics = random.integers(len(NAMES), size=(60, 14))
    titles = ["".join(NAMES[at] for at in random.choice(topics[row % 60], 2 + row % 5)) for row in range(COUNT)]
    characters = sorted(set("".join(NAMES)))
    matrix = random.normal(size=(len(characters), 128)).astype(np.float32)
    encoder = Encoder(WordVectors([], matrix[:0]), WordVectors(characters, matrix))
    segmenter = Segmenter(GLOSSARY["name"].to_pylist())
    products = read_products(titles, id=[f"{row:05}" for row in range(COUNT)], price=list(range(COUNT)))
    save_index(*products, GLOSSARY, encoder, segmenter, folder)
    tags = WordVectors(NAMES[::2], unit(encoder.encode(NAMES[::2])))
    return Recaller(QueryReader(segmenter, encoder, tags, np.zeros(0)), Index(folder))


@pytest.fixture(scope="module")
def cold(warm):
    index = Index(warm.index.folder)
    index.stay_cold()
    assert index.engine != warm.index.engine
    return Recaller(warm.reader, index)


def some(share):
    return EVERY if share == 1 else np.random.default_rng(1).random(COUNT) < share


@seeded
@given(phrase=phrases, literalness=st.sampled_from([0.0, 0.2, 1.0]), share=shares)
def test_the_ranking_agrees_with_scoring_every_product(warm, phrase, literalness, share):
    ranker, allowed = Ranker(warm.index, replace(warm.read(f"{phrase}衣"), literalness=literalness)), some(share)
    rows = np.flatnonzero(allowed) if len(allowed) else np.arange(COUNT)
    ranking, best = ranker.rank(50, allowed), np.sort(ranker.score(rows))[::-1][:50]
    assert len(set(ranking.rows) & set(rows)) == len(best)
    assert np.allclose(ranking.scores, ranker.score(ranking.rows), atol=1e-6)
    assert (np.diff(ranking.scores) <= 0).all()
    assert np.mean(ranking.scores >= best[-1] - 1e-6) >= 0.94


@seeded
@given(phrase=phrases, share=shares, top=st.sampled_from([1, 20, 700, COUNT]))
def test_numpy_and_the_compiled_code_agree_to_the_bit(warm, cold, phrase, share, top):
    first, second = (recaller.request(phrase).ranker.rank(top, some(share)) for recaller in (warm, cold))
    assert (first.rows.tolist(), first.scores.tolist()) == (second.rows.tolist(), second.scores.tolist())
    assert warm.recall(phrase, 20, raw=True) == cold.recall(phrase, 20, raw=True)


def test_the_literal_match_counts_each_gram_that_a_title_holds(warm):
    titles, postings = warm.index.products["title"].to_pylist(), warm.index.entries.postings
    by_use = sorted(set("".join(titles)), key="".join(titles).count)
    for character, has_bitmap in ((by_use[len(by_use) // 10], False), (by_use[-1], True)):
        assert (postings.bitmap_of[np.searchsorted(postings.codes, gram_codes(character).pop())] >= 0) == has_bitmap
        scores = Ranker(warm.index, Query([character], np.zeros(128, np.float32), 1.0)).score(np.arange(COUNT))
        assert (scores > scores.min()).tolist() == [character in title for title in titles]


@pytest.mark.parametrize("raw", [True, False])
def test_a_batch_gives_the_shelves_of_single_calls(warm, cold, raw, monkeypatch):
    monkeypatch.setattr(warm.index.neighbours, "gpu", None)
    tags, filters = NAMES[: LARGE_BATCH + 3], Filters(min_price=900)
    shelves = warm.answer(list(map(warm.request, tags)), 10, raw, filters)
    assert shelves == warm.answer(list(map(warm.request, tags)), 10, raw, filters, lazy=True)
    assert shelves == [cold.recall(tag, 10, raw, filters) for tag in tags]
    assert gc.isenabled()
    assert min(match.price for shelf in shelves for match in shelf) >= 900


def test_a_filter_does_not_narrow_later_shelves(warm):
    tag = NAMES[0]
    before = warm.recall(tag, 10).ids
    assert before != warm.recall(tag, 10, filters=Filters(max_price=3000)).ids
    assert warm.recall(tag, 10).ids == before


def test_a_shelf_is_the_same_however_it_is_read(warm):
    shelf = warm.recall(NAMES[0], 5, raw=True)
    listed = shelf.ids, shelf.scores, len(shelf)
    plain = pickle.loads(pickle.dumps(shelf))
    assert plain == shelf != warm.recall(NAMES[0], 4, raw=True)
    assert (plain.ids, plain.scores, 5) == listed


@pytest.fixture
def with_gpu(warm, monkeypatch):
    """A GPU where there is one, and else FAISS's CPU index under a GPU's limit."""
    if not exact.has_gpu():

        class Limited(exact.faiss.IndexFlatIP):
            def search(self, vectors, count):
                assert count <= 2048
                return super().search(vectors, count)

        monkeypatch.setattr(exact, "has_gpu", lambda: True)
        monkeypatch.setattr(exact, "flat_index", lambda width, _: Limited(width))
    return Recaller(warm.reader, Index(warm.index.folder))


@pytest.mark.parametrize(("top", "max_price"), [(20, None), (20, 6000), (20, 30), (2500, None)])
def test_a_gpu_serves_a_batch_under_any_filter_and_length(warm, with_gpu, top, max_price):
    filters, requests = Filters(max_price=max_price), list(map(with_gpu.request, NAMES[:LARGE_BATCH]))
    shelves = with_gpu.answer(requests, top, True, filters)
    assert all(len(request.ranker.nearest) == exact.MOST_ON_GPU for request in requests)
    on_cpu = [warm.recall(tag, top, True, filters).scores for tag in NAMES[:LARGE_BATCH]]
    assert np.mean(np.concatenate([shelf.scores for shelf in shelves]) >= np.concatenate(on_cpu)) > 0.98


def test_one_query_uploads_nothing(with_gpu, monkeypatch):
    monkeypatch.setattr(exact, "flat_index", lambda *_: pytest.fail("uploaded"))
    assert with_gpu.recall(NAMES[0], 5, raw=True)


def test_a_full_gpu_leaves_the_search_to_the_cpu(with_gpu, monkeypatch, caplog):
    def refuse(*_):
        raise RuntimeError("out of memory")

    monkeypatch.setattr(exact, "flat_index", refuse)
    assert all(with_gpu.answer(list(map(with_gpu.request, NAMES[:LARGE_BATCH])), 5, True))
    assert "out of memory" in caplog.text


def test_an_index_of_another_format_says_how_to_mend_it(tmp_path):
    with pytest.raises(InputError, match="kgcopy refresh"):
        Index(tmp_path)
