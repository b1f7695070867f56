from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import fisher_exact

from tagging.mining.mentions import MENTIONS
from tagging.trends import TRENDS, find_trends

SIZE = 3000
MONTHS = np.arange(SIZE) * 6 // SIZE
LATE = MONTHS >= 3


def trends(rates, months=MONTHS, seed=0, **columns):
    """Give each tag to each pair at its rate, and return the trends by tag."""
    dice, text = np.random.default_rng(seed), [f"{row:05}" for row in range(SIZE)]
    dates = pa.nulls(SIZE, pa.date32()) if months is None else [date(2024, month + 1, 1) for month in months]
    unknown = pa.nulls(SIZE, pa.string())
    pairs = pa.table({"title": text, "copy": text, "date": dates, "source": unknown, "category": unknown} | columns)
    mentions = [{"row": row, "tag": tag} for tag in rates for row in np.flatnonzero(dice.random(SIZE) < rates[tag])]
    found = find_trends(pairs, pa.Table.from_pylist(mentions, MENTIONS))
    assert found.schema == TRENDS
    return {row["tag"]: row for row in found.to_pylist()}


def rising(found):
    return {tag for tag, row in found.items() if row["rising"]}


STEADY = {f"steady {number}": rate for number, rate in enumerate(np.geomspace(0.002, 0.2, 60))}
PLANTED = {"climbs": 0.01 + 0.012 * MONTHS, "jumps": np.where(MONTHS == 5, 0.08, 0.02), "arrives": 0.03 * (MONTHS == 5)}


def test_planted_risers_come_first():
    found = trends(STEADY | PLANTED | {"falls": np.where(LATE, 0.01, 0.1)})
    assert set(list(found)[:3]) == rising(found) == set(PLANTED)
    assert [tag for tag in found if found[tag]["new"]] == ["arrives"]
    assert found["arrives"]["since"] == "2024-06-01"
    assert found["arrives"]["counts"][:5] == [0] * 5
    assert found["arrives"]["totals"] == [500] * 6
    assert found["jumps"]["lift"] > 2 > 1 > found["falls"]["lift"]


def test_shuffled_dates_show_next_to_nothing():
    runs = [trends(STEADY | PLANTED, np.random.default_rng(99 - seed).permutation(MONTHS), seed) for seed in range(10)]
    assert sum(bool(rising(found)) for found in runs) <= 1


@pytest.mark.parametrize("column", ["source", "category", "product_type", "copy"])
def test_a_change_of_mix_is_no_trend(column):
    second = np.random.default_rng(1).random(SIZE) < np.where(LATE, 0.8, 0.2)
    values = [("long " * 20 if flag else "") + f"{row:05}" * (column == "copy") for row, flag in enumerate(second)]
    rates = {"of the second": np.where(second, 0.2, 0.01)}
    assert rising(trends(rates))
    assert not rising(trends(rates, **{column: values}))


def test_many_copies_for_one_product_are_no_trend():
    burst = np.arange(SIZE) >= SIZE - 30
    assert not rising(trends({"burst": np.where(burst, 1, 0.005)}, title=np.minimum(np.arange(SIZE), SIZE - 30)))


def test_without_comparable_periods_there_are_no_trends():
    assert not trends(PLANTED, months=None)
    assert not trends(PLANTED, months=0 * MONTHS)
    assert not trends(PLANTED, source=MONTHS.astype(str))
    assert not trends({})


def test_batches_stand_in_for_dates():
    found = trends(PLANTED, months=None, batch=1 + LATE)
    assert found["arrives"]["rising"]
    assert found["arrives"]["periods"] == ["batch 1", "batch 2"]


def test_one_stratum_and_two_periods_is_fishers_test():
    row = trends({"tag": np.where(LATE, 0.02, 0.01)}, months=1 * LATE)["tag"]
    table = [[count, SIZE // 2 - count] for count in row["counts"][::-1]]
    assert row["p_value"] == pytest.approx(fisher_exact(table, alternative="greater").pvalue)


@pytest.mark.parametrize(("days", "periods"), [(10, 10), (70, 10), (360, 12)])
def test_the_unit_of_time_fits_the_span(days, periods):
    dates = [date(2024, 1, 1) + timedelta(row % days) for row in range(SIZE)]
    assert len(trends({"tag": 0.1}, date=dates)["tag"]["periods"]) == periods
