"""The search on a catalog that is large enough for inverted lists, against scoring every product."""

import gc
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.glossary import load_glossary
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import WordVectors, unit
from recall.index.index import Index
from recall.index.indexing import save_index
from recall.index.neighbours import EXACT_UP_TO
from recall.search.concept_files import save_concepts
from recall.search.concepts import Concepts
from recall.search.literal import LiteralMatch
from recall.search.query import QueryReader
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
def recaller(read_products, tmp_path_factory):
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
    save_concepts(GLOSSARY, encoder, segmenter, folder)
    return Recaller(QueryReader(segmenter, encoder, tags, np.zeros(0), Concepts(folder)), Index(folder))


def some(share):
    return np.random.default_rng(1).random(COUNT) < share


@seeded
@given(phrase=phrases, share=shares)
def test_the_ranking_agrees_with_scoring_every_product(recaller, phrase, share):
    ranker, allowed = recaller.request(phrase).ranker, some(share)
    rows = np.flatnonzero(allowed)
    ranking, best = ranker.rank(50, allowed), np.sort(ranker.score(rows))[::-1][:50]
    best = best[best > 0]
    assert len(set(ranking.rows) & set(rows)) == len(best)
    assert np.allclose(ranking.scores, ranker.score(ranking.rows), atol=1e-6)
    assert (np.diff(ranking.scores) <= 0).all()
    assert np.mean(ranking.scores[:10] >= best[:10][-1] - 0.02) >= 0.8


def test_the_literal_match_counts_each_gram_that_a_title_holds(recaller):
    titles = recaller.index.products["title"].to_pylist()
    by_use = sorted(set("".join(titles)), key="".join(titles).count)
    for character in (by_use[len(by_use) // 10], by_use[-1]):
        scores = LiteralMatch(recaller.index, [character]).held(np.arange(COUNT))
        assert (scores > scores.min()).tolist() == [character in title for title in titles]


@pytest.mark.parametrize("raw", [True, False])
def test_a_batch_gives_the_shelves_of_single_calls(recaller, raw):
    tags, filters = NAMES[: LARGE_BATCH + 3], Filters(min_price=900)
    shelves = recaller.answer(list(map(recaller.request, tags)), 10, raw, filters)
    assert shelves == recaller.answer(list(map(recaller.request, tags)), 10, raw, filters, lazy=True)
    assert shelves == [recaller.recall(tag, 10, raw, filters) for tag in tags]
    assert gc.isenabled()
    assert min(match.price for shelf in shelves for match in shelf) >= 900


def test_a_filter_does_not_narrow_later_shelves(recaller):
    tag = NAMES[0]
    before = recaller.recall(tag, 10).ids
    assert before != recaller.recall(tag, 10, filters=Filters(max_price=3000)).ids
    assert recaller.recall(tag, 10).ids == before


def test_a_shelf_is_the_same_however_it_is_read(recaller):
    shelf = recaller.recall(NAMES[0], 5, raw=True)
    listed = shelf.ids, shelf.scores, len(shelf)
    plain = pickle.loads(pickle.dumps(shelf))
    assert plain == shelf != recaller.recall(NAMES[0], 4, raw=True)
    assert (plain.ids, plain.scores, 5) == listed


def test_an_index_of_another_format_says_how_to_mend_it(tmp_path):
    with pytest.raises(InputError, match="kgcopy refresh"):
        Index(tmp_path)
