"""Finding what buyers search for or write about more than they did.

Counts of searches are large and swing far more than chance would have them, so the test allows for the swing that
the steady phrases show (a quasi-binomial test).
"""

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.special import betainc
from scipy.stats import median_abs_deviation

from tagging.mining.ngrams import Reals
from tagging.periods import demand_periods, membership
from tagging.trends import FEWEST_COPIES, TRENDS, recent_starts, trend_table

LEAST_SWING = 0.15  # the standard deviation of a steady phrase's log lift
LEAST_LIFT = 1.5
LONG_REPORT = 50  # rows
WELL_COUNTED = 20
FEWEST_STEADY = 8  # well-counted phrases, to measure the growth and the swing of the whole by


def find_demand_trends(tags: pa.Array, uses: sparse.csr_array, rows: pa.Table, are_searches: bool) -> pa.Table:
    """Return `TRENDS`. `uses` is (tags, rows), and the rows have a `date`, a `batch` and a `count`."""
    names, periods = demand_periods(rows)
    weights, by_period = rows["count"].to_numpy().astype(float), membership(periods)
    tested = np.flatnonzero(uses @ (weights * (periods >= 0)) >= FEWEST_COPIES)
    if len(names) < 2 or not len(tested):
        return TRENDS.empty_table()
    counts, totals = ((uses[tested] * weights) @ by_period).toarray(), weights @ by_period
    # A long report was cut off, so a phrase that it lacks may have had nearly as many searches as its last row.
    reports = [weights[periods == period] for period in range(len(names))]
    unlisted = np.array([(len(report) >= LONG_REPORT) * (report.min() * 3 // 4) for report in reports])
    earlier = np.where(counts > 0, counts, unlisted)
    sizes = np.ones(len(names)) if are_searches else totals  # a report's total says how much of it was exported
    cuts = recent_starts(np.arange(len(names)))
    outcomes = [
        _compare(counts[:, cut:].sum(axis=1), earlier[:, :cut].sum(axis=1), sizes[cut:].sum() / sizes[:cut].sum())
        for cut in cuts
    ]
    source, ever = "searches" if are_searches else "reviews", uses[tested] @ weights
    return trend_table(source, tags.take(tested), np.array(outcomes), cuts, names, counts, totals, ever)


def _compare(recent: Reals, earlier: Reals, growth: float) -> tuple[Reals, Reals]:
    """Return each tag's chance of so large a recent count if it were steady, and its lift."""
    ratios, swing = np.log((recent + 0.5) / (earlier + 0.5)), LEAST_SWING
    if len(steady := ratios[np.minimum(recent, earlier) >= WELL_COUNTED]) >= FEWEST_STEADY:
        growth, swing = np.exp(np.median(steady)), max(swing, median_abs_deviation(steady, scale="normal"))
    share, lifts = growth / (1 + growth), (recent + 0.5) / (earlier * growth + 0.5)
    dispersion = 1 + swing**2 * (recent + earlier) * share * (1 - share)
    tails = betainc(np.maximum(recent, 1e-9) / dispersion, earlier / dispersion + 1, share)
    return np.where(lifts >= LEAST_LIFT, tails, 1), lifts
