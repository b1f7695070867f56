import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.vectors.word_vectors import unit
from recall.index import neighbours
from recall.index.arrays import save_arrays
from recall.index.neighbours import Neighbours, save_neighbours
from recall.search.engine import Engine
from recall.search.primitives import EVERY, to_fixed

pytestmark = pytest.mark.usefixtures("few_lists")

RANDOM = np.random.default_rng(0)
VECTORS = to_fixed(unit(RANDOM.normal(size=(40, 24)).repeat(200, axis=0) + 0.7 * RANDOM.normal(size=(8000, 24))))


def opened(vectors, folder, exact_up_to):
    save_arrays(folder, vectors=vectors)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "EXACT_UP_TO", exact_up_to)
        save_neighbours(vectors, folder)
    return Neighbours(folder)


@pytest.fixture(scope="module", params=[len(VECTORS), 0], ids=["exact", "lists"])
def index(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("neighbours") / "我的 店铺"
    folder.mkdir()
    return opened(VECTORS, folder, request.param)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(row=st.integers(0, len(VECTORS) - 1), share=st.sampled_from([1, 0.3, 0.02, 0.001]), is_far=st.booleans())
def test_search_agrees_with_brute_force_under_any_filter(index, row, share, is_far):
    similarity = VECTORS @ VECTORS[row].astype(float)
    luck = similarity if is_far else np.random.default_rng(row).random(len(VECTORS))
    allowed = luck <= np.quantile(luck, share)
    rows = index.search(Engine(), VECTORS[row], 200, allowed)
    best = np.flatnonzero(allowed)[np.argsort(-similarity[allowed])[:20]]
    assert allowed[rows].all()
    assert len(set(rows)) == len(rows) == min(200, allowed.sum())
    assert np.isin(best, rows).mean() >= 0.9


@pytest.mark.parametrize("count", [len(VECTORS) - 1, 10**9])
def test_asking_for_too_many_gives_only_real_products(index, count):
    assert sorted(index.search(Engine(), VECTORS[0], count, np.arange(len(VECTORS)) < 7)) == list(range(7))
    assert len(set(index.search(Engine(), VECTORS[0], count, EVERY))) == min(count, len(VECTORS))
    assert not len(index.search(Engine(), VECTORS[0], count, np.zeros(len(VECTORS), bool)))


def test_vectors_come_back_by_row(index):
    assert np.allclose(index.vectors(np.array([5, 2999])), unit(VECTORS[[5, 2999]].astype(float)), atol=1e-3)


@pytest.mark.parametrize("vector", [VECTORS[0], 0 * VECTORS[0]], ids=["one title", "no known word"])
def test_a_catalog_of_identical_vectors_is_searched(vector, tmp_path):
    index = opened(np.tile(vector, (2000, 1)), tmp_path, 0)
    assert len(set(index.search(Engine(), VECTORS[0], 50, EVERY))) == 50
