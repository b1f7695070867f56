"""Ranking tags by how surely they are rising.

Recent copy is compared with earlier copy of the same source, category and length, so a change of mix is no trend.
Given each stratum's totals, a steady tag's recent count is a sum of hypergeometric draws, whose tail is exact
even for a tag seen five times.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import gammaln
from scipy.stats import false_discovery_control

from knowledge.vectors.bags import incidence
from tagging.mining.ngrams import Ids, Reals
from tagging.periods import find_timeline, membership
from warehouse.reading.sifting import with_columns

TRENDS = pa.schema(
    [
        ("tag", pa.string()),
        ("trend_of", pa.string()),  # copy, searches or reviews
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


def find_trends(pairs: pa.Table, mentions: pa.Table, arrived: Sequence[str] = ()) -> pa.Table:
    """Return `TRENDS`, surest first, for the tags with enough comparable copy: none without comparable periods.

    A word that has `arrived` is new whatever the source and category of its copy, so all copy is compared for it.
    """
    is_arrival = pc.is_in(mentions["tag"], pa.array(arrived, pa.string()))
    trends = _stratified(pairs, mentions.filter(pc.invert(is_arrival)))
    if arrived:
        unknown = pa.nulls(len(pairs), pa.string())
        alike = with_columns(pairs, source=unknown, category=unknown, product_type=unknown)
        trends = pa.concat_tables([_stratified(alike, mentions.filter(is_arrival)), trends])
    return trends.sort_by([("p_value", "ascending"), ("lift", "descending")])


def uses_of(tags: pa.Array, mentions: pa.Table, texts: int) -> sparse.csr_array:
    """Return (tags, texts), with a 1 where the text mentions the tag."""
    tag = pc.index_in(mentions["tag"], tags).to_numpy()
    return incidence(tag, mentions["row"].to_numpy(), (len(tags), texts)).astype(float)


def _stratified(pairs: pa.Table, mentions: pa.Table) -> pa.Table:
    if not len(mentions):
        return TRENDS.empty_table()
    timeline, tags = find_timeline(pairs), pc.unique(mentions["tag"]).sort()
    uses = uses_of(tags, mentions, len(pairs))
    tested = np.flatnonzero(uses @ (timeline.strata >= 0) >= FEWEST_COPIES)
    if not len(tested):
        return TRENDS.empty_table()
    uses, by_period = uses[tested], membership(timeline.periods)
    cuts = recent_starts(np.unique(timeline.periods[timeline.strata >= 0]))
    outcomes = np.array([_compare(uses, timeline.strata, timeline.periods >= cut) for cut in cuts])
    counts, totals = (uses @ by_period).toarray(), by_period.sum(axis=0)
    return trend_table("copy", tags.take(tested), outcomes, cuts, timeline.names, counts, totals, uses.sum(axis=1))


def trend_table(
    source: str, tags: pa.Array, outcomes: Reals, cuts: Ids, names: list[str], counts: Reals, totals: Reals, ever: Reals
) -> pa.Table:
    """`outcomes` is (cuts, 2, tags): chances and lifts. `counts` is (tags, periods); `ever` counts outside them too."""
    best = outcomes[:, 0].argmin(axis=0)
    tails, lifts = outcomes[best, :, np.arange(len(tags))].T
    p_values = np.minimum(tails * len(cuts), 1)  # each tag had several chances
    q_values = false_discovery_control(p_values)
    trends = [
        {
            "tag": tag,
            "trend_of": source,
            "rising": q_values[at] <= FALSE_DISCOVERY_RATE,
            "new": counts[at, cut:].sum() == ever[at] and p_values[at] <= FALSE_DISCOVERY_RATE,
            "since": names[cut],
            "lift": lifts[at],
            "p_value": p_values[at],
            "q_value": q_values[at],
            "periods": names,
            "counts": counts[at].astype(int),
            "totals": totals.astype(int),
        }
        for at, (tag, cut) in enumerate(zip(tags.to_pylist(), cuts[best], strict=True))
    ]
    return pa.Table.from_pylist(trends, TRENDS)


def recent_starts(periods: Ids) -> Ids:
    """Return where "recent" may start: at the last 1, 2, 4… periods, up to the later half."""
    half = (len(periods) + 1) // 2
    return periods[[-recent for recent in sorted({half, *(2**power for power in range(half.bit_length()))})]]


def _compare(uses: sparse.csr_array, strata: Ids, recent: NDArray[np.bool_]) -> tuple[Reals, Reals]:
    """Return each tag's chance of so many recent copies if it were steady, and its lift."""
    members = membership(strata)  # (pairs, strata)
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
