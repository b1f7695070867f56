import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.writer.model.batches import COPY_WORDS, bucket


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, COPY_WORDS), max_size=200), st.integers(200, 2_000))
def test_every_row_is_in_one_batch_that_fits(lengths, batch_words):
    lengths = np.array(lengths, int)
    batches = bucket(lengths, batch_words, np.random.default_rng(0))
    assert sorted(row for rows in batches for row in rows) == list(range(len(lengths)))
    assert all(len(rows) * lengths[rows].max() <= batch_words for rows in batches)


def test_batches_waste_little_and_mix_a_file_sorted_by_category():
    rng = np.random.default_rng(0)
    lengths, categories = rng.integers(20, 90, 4_000), np.arange(4_000) // 1_000
    batches = bucket(lengths, 2_048, rng)
    assert lengths.sum() > 0.9 * sum(len(rows) * lengths[rows].max() for rows in batches)
    assert np.mean([len(set(categories[rows])) for rows in batches]) > 3.9
