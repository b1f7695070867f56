import numpy as np
import pytest

from knowledge.vectors import unit
from recall import neighbours
from recall.neighbours import Neighbours, save_neighbours

VECTORS = unit(np.random.default_rng(0).normal(size=(3000, 8)))


@pytest.fixture(params=["exact", "inverted lists"])
def index(request, tmp_path, monkeypatch):
    if request.param != "exact":
        for name, value in {"EXACT_UP_TO": 10, "LISTS": 32, "PROBES": 16, "TRAINING_SAMPLE": 2000}.items():
            monkeypatch.setattr(neighbours, name, value)
    folder = tmp_path / "我的 店铺"
    folder.mkdir()
    save_neighbours(VECTORS, folder)
    return Neighbours(folder)


@pytest.mark.parametrize("every", [1, 7, 400])
def test_search_agrees_with_brute_force_under_any_filter(index, every):
    allowed = np.arange(len(VECTORS)) % every == 0
    for query in VECTORS[:10]:
        rows = index.search(query, 20, allowed)
        best = np.flatnonzero(allowed)[np.argsort(-VECTORS[allowed] @ query)[:20]]
        assert allowed[rows].all()
        assert len(set(rows) & set(best)) >= 0.9 * len(best)


def test_asking_for_too_many_gives_only_real_products(index):
    assert sorted(index.search(VECTORS[0], 10**6)) == list(range(len(VECTORS)))
    assert not len(index.search(VECTORS[0], 5, np.zeros(len(VECTORS), bool)))


def test_vectors_come_back_by_row(index):
    assert np.allclose(index.vectors(np.array([5, 2999])), VECTORS[[5, 2999]], atol=1e-3)
