import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.vectors.word_vectors import unit
from recall.index import neighbours
from recall.index.neighbours import UNIT, Neighbours, save_neighbours, to_bytes

pytestmark = pytest.mark.usefixtures("few_lists")

RANDOM = np.random.default_rng(0)
VECTORS = unit(RANDOM.normal(size=(40, 64)).repeat(200, axis=0) + 0.7 * RANDOM.normal(size=(8000, 64)))


def opened(vectors, folder, exact_up_to):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "EXACT_UP_TO", exact_up_to)
        save_neighbours(to_bytes(vectors), folder)
    return Neighbours(folder, to_bytes(vectors))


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
    (rows,) = index.search(VECTORS[[row]], 200, allowed)
    best = np.flatnonzero(allowed)[np.argsort(-similarity[allowed])[:20]]
    assert allowed[rows].all()
    assert len(set(rows)) == len(rows) == min(200, allowed.sum())
    assert np.isin(best, rows).mean() >= 0.9


@pytest.mark.parametrize("count", [len(VECTORS) - 1, 10**9])
def test_asking_for_too_many_gives_only_real_products(index, count):
    assert sorted(index.search(VECTORS[:1], count, np.arange(len(VECTORS)) < 7)[0]) == list(range(7))
    assert len(set(index.search(VECTORS[:1], count, None)[0])) == min(count, len(VECTORS))
    assert not len(index.search(VECTORS[:1], count, np.zeros(len(VECTORS), bool))[0])


def test_vectors_come_back_by_row(index):
    assert np.allclose(index.vectors(np.array([5, 2999])), VECTORS[[5, 2999]], atol=1 / UNIT)


@pytest.mark.parametrize("vector", [VECTORS[0], 0 * VECTORS[0]], ids=["one title", "no known word"])
def test_a_catalog_of_identical_vectors_is_searched(vector, tmp_path):
    index = opened(np.tile(vector, (2000, 1)), tmp_path, 0)
    assert len(set(index.search(VECTORS[:1], 50, None)[0])) == 50


@pytest.fixture
def with_gpu(tmp_path, monkeypatch):
    """A GPU where there is one, and else FAISS's CPU index under a GPU's limit."""

    class Limited(neighbours.faiss.IndexFlatIP):
        def search(self, vectors, count):
            assert count <= 2048
            return super().search(vectors, count)

    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 0)
    if not neighbours.faiss.get_num_gpus():
        monkeypatch.setattr(neighbours.faiss, "get_num_gpus", lambda: 1)
        monkeypatch.setattr(neighbours.faiss, "index_cpu_to_all_gpus", lambda index, ngpu: Limited(index.d))
    return opened(VECTORS, tmp_path, 0)


@pytest.mark.parametrize(("count", "passing"), [(20, 8000), (20, 4000), (20, 30), (2500, 8000)])
def test_a_gpu_serves_a_batch_under_any_filter_and_length(with_gpu, count, passing):
    allowed = np.random.default_rng(0).permutation(len(VECTORS)) < passing
    for vector, rows in zip(VECTORS[::900], with_gpu.search(VECTORS[::900], count, allowed, on_gpu=True), strict=True):
        best = np.flatnonzero(allowed)[np.argsort(-VECTORS[allowed] @ vector)[:count]]
        assert len(rows) == count
        assert np.isin(rows, best).mean() >= 0.9


def test_a_full_gpu_leaves_the_search_to_the_cpu(with_gpu, monkeypatch, caplog):
    def refuse(*_, ngpu):
        raise RuntimeError("out of memory")

    monkeypatch.setattr(neighbours.faiss, "index_cpu_to_all_gpus", refuse)
    with_gpu.search(VECTORS[:1], 5, None)
    assert not caplog.text  # a single search uploads nothing
    assert len(with_gpu.search(VECTORS[:1], 5, None, on_gpu=True)[0]) == 5
    assert "out of memory" in caplog.text
