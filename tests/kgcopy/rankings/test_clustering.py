import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.rankings.clustering import find_clusters
from kgcopy.rankings.keywords import Keywords
from knowledge.vectors.word_vectors import unit

WORDS, SLOTS = ["法式", "通勤", "修身", "碎花", "针织"], ["look", "look", "cut", "pattern", "fabric"]


def test_keywords_that_split_the_vectors_beat_a_commoner_one():
    rng = np.random.default_rng(0)
    is_floral = np.arange(60) < 30
    vectors = unit(np.where(is_floral[:, None], np.eye(8)[0], np.eye(8)[1]) + 0.1 * rng.normal(size=(60, 8)))
    stated = np.stack([is_floral, ~is_floral, rng.random(60) < 0.7, is_floral, ~is_floral], axis=1)
    assert sorted(find_clusters(Keywords(WORDS, SLOTS, stated), np.eye(5), vectors, 5, 2)) == [(0, 3), (1, 4)]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 2**16), st.integers(2, 60), st.integers(2, 8))
def test_clusters_are_large_enough_distinct_and_free_of_clashes(seed, products, least):
    rng = np.random.default_rng(seed)
    stated, meanings = rng.random((products, 5)) < rng.random(5), np.eye(5)[[0, 1, 2, 3, 3]]
    clusters = find_clusters(Keywords(WORDS, SLOTS, stated), meanings, unit(rng.random((products, 8))), least, 4)
    members = [stated[:, cluster].all(axis=1) for cluster in clusters]
    assert len(clusters) <= 4
    for at, (cluster, held) in enumerate(zip(clusters, members, strict=True)):
        assert held.sum() >= least
        assert not {0, 1} <= set(cluster)  # one slot
        assert not {3, 4} <= set(cluster)  # one meaning
        assert all((held & other).sum() <= max(held.sum(), other.sum()) / 2 for other in members[:at])
