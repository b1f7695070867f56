"""Telling the months in which a tag is in season, from over a year of dated texts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.stats import poisson

from tagging.mining.ngrams import Reals
from tagging.periods import membership

SEASONS = pa.schema(
    [
        ("tag", pa.string()),
        ("season", pa.list_(pa.int64())),  # months of the year
        ("seasonal", pa.bool_()),  # it is in season now, as it was a year ago
        ("upcoming", pa.bool_()),  # its season starts within `MONTHS_AHEAD`
    ]
)

PEAK = 2.0  # times the tag's share in its ordinary months
OUTGROWN = 3.0  # times last year's share: more is a rise of its own
MONTHS_AHEAD = 2
FEWEST_MONTHS = 10  # with texts, in the last twelve
CHANCE = 1e-3


def find_seasons(
    tags: pa.Array, uses: sparse.csr_array, dates: pa.ChunkedArray, weights: Reals | None = None
) -> pa.Table:
    """Return `SEASONS` for the tags that have one. `uses` is (tags, texts), and a text counts by its weight.

    The present is the latest date, not the clock's.
    """
    months = pc.add(pc.multiply(pc.year(dates), 12), pc.month(dates)).fill_null(0).to_numpy() - 1
    now = months.max(initial=-1)
    ago = np.where((months >= 0) & (now - months < 36), now - months, -1)
    if ago.max(initial=0) < 12 or len(np.unique(ago[(ago >= 0) & (ago < 12)])) < FEWEST_MONTHS:
        return SEASONS.empty_table()
    by_month, weights = membership(ago), np.ones(len(ago)) if weights is None else weights
    counts, totals = ((uses * weights) @ by_month).toarray(), weights @ by_month  # (tags, months ago), (months ago,)
    shares, is_seen = counts / np.maximum(totals, 1), totals > 0
    ordinary = np.median(shares[:, :12][:, is_seen[:12]], axis=1, keepdims=True)
    ordinary = np.maximum(ordinary, 0.5 / np.median(totals[is_seen]))
    is_high = (shares >= PEAK * ordinary) & (poisson.sf(counts - 1, ordinary * totals) < CHANCE)
    is_low = (shares < np.sqrt(PEAK) * ordinary) & (poisson.cdf(counts, PEAK * ordinary * totals) < 0.05)

    seasons = []
    for tag in np.flatnonzero(is_high.any(axis=1)):
        high, low = is_high[tag], is_low[tag]
        if is_high[tag, 12:].any() and not is_high[tag, :12].any():  # a fad that did not come back
            continue
        # The rise that goes on now has no earlier year to vouch for it.
        past = np.flatnonzero(high & ~np.logical_and.accumulate(high | ~is_seen))
        season = {at % 12 for at in past if not low[at % 12 :: 12].any()}
        if season:
            is_back = 0 in season and shares[tag, 0] < OUTGROWN * shares[tag, 12::12].max()
            is_near = 0 not in season and not season.isdisjoint(range(12 - MONTHS_AHEAD, 12))
            in_year = sorted(int(now - at) % 12 + 1 for at in season)
            seasons.append({"tag": tags[tag].as_py(), "season": in_year, "seasonal": is_back, "upcoming": is_near})
    return pa.Table.from_pylist(seasons, SEASONS)
