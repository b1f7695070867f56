from datetime import date

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from tagging.seasons import find_seasons


def season(counts):
    """`counts` are a tag's in the months from January 2022 on, beside 10,000 other searches a month."""
    months = [date(2022 + at // 12, at % 12 + 1, 1) for at in range(len(counts))]
    uses = sparse.csr_array([[1] * len(counts) + [0] * len(counts)])
    weights = np.array([*counts, *[10_000] * len(counts)])
    rows = find_seasons(pa.array(["tag"]), uses, pa.chunked_array([months * 2]), weights).to_pylist()
    return (rows[0]["season"], rows[0]["seasonal"], rows[0]["upcoming"]) if rows else None


SUMMER = [50] * 5 + [400] * 2 + [50] * 5


@pytest.mark.parametrize(
    ("months", "expected"), [(15, (False, False)), (16, (False, True)), (18, (True, False)), (20, (False, False))]
)
def test_a_season_is_far_then_near_then_back_then_over(months, expected):
    assert season((SUMMER * 2)[:months]) == ([6, 7], *expected)


def test_a_return_that_has_tripled_is_a_rise():
    assert season([*SUMMER, *SUMMER[:5], 2_000]) == ([6, 7], False, False)


@pytest.mark.parametrize(
    "counts",
    [SUMMER, [50] * 18, [50] * 16 + [400] * 2, [0] * 14 + [400] * 4, SUMMER + [50] * 16, list(range(50, 950, 50))],
    ids=["one year", "steady", "a rise", "a new word", "a fad", "growth"],
)
def test_what_has_no_season(counts):
    assert season(counts) is None
