"""Selection is where the compiled loops differ most from NumPy, and ties are where they could part."""

import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.search import loops, primitives
from recall.search.primitives import BLOCK, EVERY, Grams, Postings

best, tally, best_tallies = map(numba.njit, (loops.best, loops.tally, loops.best_tallies))
seeded = settings(derandomize=True, deadline=None, max_examples=200)


@seeded
@given(st.lists(st.integers(-3, 3) | st.integers(-(2**31), 2**31 - 1), max_size=200), st.integers(1, 60))
def test_the_best_are_the_greatest_and_then_the_earliest(values, count):
    wanted = sorted(sorted(range(len(values)), key=lambda at: -values[at])[:count])
    for select in (best, primitives.best):
        assert select(np.array(values, np.int32), count).tolist() == wanted


def postings_of(holds, is_common):
    """`holds` has a row for each gram."""
    edges, bitmap_of = np.append(0, np.cumsum(holds.sum(axis=1))), np.where(is_common, np.cumsum(is_common) - 1, -1)
    bitmaps = np.packbits(holds[is_common], axis=1, bitorder="little").view(np.uint64)
    return Postings(
        np.arange(len(holds), dtype=np.uint32), edges, holds.nonzero()[1].astype(np.int32), bitmap_of, bitmaps
    )


@settings(seeded, max_examples=100)
@given(
    seed=st.integers(0, 999),
    blocks=st.sampled_from([1, 20, 2 * loops.BLOCKS_AT_ONCE + 1]),
    density=st.sampled_from([0.003, 0.1, 1]),
    count=st.integers(1, 40),
    is_filtered=st.booleans(),
)
def test_postings_and_bitmaps_are_tallied_alike_and_the_best_found(seed, blocks, density, count, is_filtered):
    random, size = np.random.default_rng(seed), blocks * BLOCK - 5
    holds, shares = np.pad(random.random((3, size)) < density, ((0, 0), (0, 5))), np.array([1, 127, 127], np.uint8)
    asked = postings_of(holds, random.random(3) < 0.5), Grams(np.arange(3), shares)
    rows = random.integers(size, size=50, dtype=np.int32)
    assert tally(*asked, rows).tolist() == primitives.tally(*asked, rows).tolist() == (shares @ holds)[rows].tolist()

    factors, allowed = random.choice([170, 255], size + 5).astype(np.uint8), random.random(size) < 0.3
    found = (
        select(*asked, factors, allowed if is_filtered else EVERY, count)
        for select in (best_tallies, primitives.best_tallies)
    )
    assert all(map(np.array_equal, *found))
