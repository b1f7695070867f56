"""Ranking tags by how surely they are rising.

Recent copy is compared with earlier copy of the same source, category and length, so a change of mix is no trend.
Given each stratum's totals, a steady tag's recent count is a sum of hypergeometric draws, whose tail is exact
even for a tag seen five times.
"""

from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import gammaln
from scipy.stats import false_discovery_control

from tagging.mining.ngrams import Ids, Reals
from tagging.periods import find_timeline

TRENDS = pa.schema(
    [
        ("tag", pa.string()),
        ("rising", pa.bool_()),
        ("new", pa.bool_()),  # no copy before `since` has the tag, and chance hardly explains that
        ("since", pa.string()),  # the first period of the rise
        ("lift", pa.float64()),  # the tag's rate from then on over its rate before, smoothed
        ("p_value", pa.float64()),
        ("q_value", pa.float64()),
        ("periods", pa.list_(pa.string())),
        ("counts", pa.list_(pa.int64())),  # copies with the tag, in each period
        ("totals", pa.list_(pa.int64())),  # all copies, in each period
    ]
)

FALSE_DISCOVERY_RATE = 0.05
FEWEST_COPIES = 4  # rarer tags can hardly show a trend, and testing them would cost the others their power


def find_trends(pairs: pa.Table, mentions: pa.Table) -> pa.Table:
    """Return `TRENDS`, surest first, for the tags with enough comparable copy: none without comparable periods."""
    timeline = find_timeline(pairs)
    tags = pc.unique(mentions["tag"]).sort()
    places = (pc.index_in(mentions["tag"], tags).to_numpy(), mentions["row"].to_numpy())
    uses = sparse.csr_array((np.ones(len(mentions)), places), (len(tags), len(pairs))).sign()
    tested = np.flatnonzero(uses @ (timeline.strata >= 0) >= FEWEST_COPIES)
    if not len(tested):
        return TRENDS.empty_table()
    uses, names = uses[tested], timeline.names

    cuts = _cuts(np.unique(timeline.periods[timeline.strata >= 0]))
    outcomes = np.array([_compare(uses, timeline.strata, timeline.periods >= cut) for cut in cuts])  # (cuts, 2, tags)
    best = outcomes[:, 0].argmin(axis=0)
    tails, lifts = outcomes[best, :, np.arange(len(tested))].T
    p_values = np.minimum(tails * len(cuts), 1)  # each tag had several chances
    q_values = false_discovery_control(p_values)

    by_period = _membership(timeline.periods)
    counts, copies = (uses @ by_period).toarray().astype(int), uses.sum(axis=1)
    totals = by_period.sum(axis=0).astype(int).tolist()
    trends = [
        {
            "tag": tags[tag].as_py(),
            "rising": q_values[at] <= FALSE_DISCOVERY_RATE,
            "new": counts[at, cut:].sum() == copies[at] and p_values[at] <= FALSE_DISCOVERY_RATE,
            "since": names[cut],
            "lift": lifts[at],
            "p_value": p_values[at],
            "q_value": q_values[at],
            "periods": names,
            "counts": counts[at],
            "totals": totals,
        }
        for at, (tag, cut) in enumerate(zip(tested, cuts[best], strict=True))
    ]
    return pa.Table.from_pylist(trends, TRENDS).sort_by([("p_value", "ascending"), ("lift", "descending")])


def _cuts(periods: Ids) -> Ids:
    """Return where "recent" may start: at the last 1, 2, 4… periods, up to the later half."""
    half = (len(periods) + 1) // 2
    return periods[[-recent for recent in sorted({half, *(2**power for power in range(half.bit_length()))})]]


def _membership(groups: Ids) -> sparse.csr_array:
    rows = np.flatnonzero(groups >= 0)
    return sparse.csr_array((np.ones(len(rows)), (rows, groups[rows])), (len(groups), groups.max() + 1))


def _compare(uses: sparse.csr_array, strata: Ids, recent: NDArray[np.bool_]) -> tuple[Reals, Reals]:
    """Return each tag's chance of so many recent copies if it were steady, and its lift."""
    members = _membership(strata)  # (pairs, strata)
    sizes, recent_sizes = members.sum(axis=0), recent @ members
    mixed = np.flatnonzero((recent_sizes > 0) & (recent_sizes < sizes))
    members, sizes, recent_sizes = members[:, mixed], sizes[mixed], recent_sizes[mixed]
    counts = uses @ members  # (tags, strata)
    seen, overall = uses @ (recent * members.sum(axis=1)), counts.sum(axis=1)
    expected = counts @ (recent_sizes / sizes)

    tails = np.ones(len(seen))
    for tag in np.flatnonzero(seen > expected):
        cells = slice(*counts.indptr[tag : tag + 2])
        where = counts.indices[cells]
        chances = reduce(np.convolve, map(_hypergeometric, sizes[where], recent_sizes[where], counts.data[cells]))
        tails[tag] = chances[int(seen[tag]) :].sum()
    return tails, (seen + 0.5) / (expected + 0.5) / ((overall - seen + 0.5) / (overall - expected + 0.5))


def _hypergeometric(size: float, recent: float, count: float) -> Reals:
    """Return the chance that 0, 1, … `count` of a stratum's copies with the tag are among its recent ones."""
    hits = np.arange(count + 1)
    cells = np.array([hits, count - hits, recent - hits, size - recent - count + hits])
    log_ways = -gammaln(cells + 1).sum(axis=0)  # scipy.stats.hypergeom agrees, but is slow to call once a stratum
    ways = np.exp(log_ways - log_ways.max())
    return ways / ways.sum()
