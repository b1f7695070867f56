import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from tagging.demand_trends import find_demand_trends


def rising(counts):
    """`counts` is (phrases, weeks), and each week is an undated report."""
    phrase, week = np.nonzero(counts)
    rows = pa.table({"date": pa.nulls(len(week), pa.date32()), "batch": week + 1, "count": counts[phrase, week]})
    uses = sparse.csr_array((np.ones(len(week)), (phrase, np.arange(len(week)))))
    trends = find_demand_trends(pa.array(map(str, range(len(counts)))), uses, rows, are_searches=True)
    return {int(row["tag"]): row["new"] for row in trends.to_pylist() if row["rising"]}


def steady(seed, swing=0.25):
    dice = np.random.default_rng(seed)
    return dice.poisson(np.geomspace(30, 50_000, 200)[:, None] * dice.lognormal(0, swing, (200, 6)))


@pytest.mark.parametrize("seed", range(3))
def test_swings_and_a_busy_week_are_no_trend(seed):
    assert len(rising(steady(seed) * [1, 1, 1, 1, 1, 4])) <= 1


def test_a_phrase_that_climbs_rises_and_one_that_appears_is_new():
    counts = steady(0)
    counts[100, -2:] *= 4
    counts[150, :-1] = 0
    assert rising(counts) == {100: False, 150: True}


def test_scraping_into_a_report_is_no_rise():
    counts = np.tile(np.arange(5_000, 4_000, -10)[:, None], 2)
    counts[-1, 0] = 0
    assert rising(counts) == {}


def test_one_report_shows_no_trend():
    assert rising(steady(0)[:, :1]) == {}
