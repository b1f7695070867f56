"""Dividing pairs into periods, and into groups whose periods can fairly be compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from tagging.mining.ngrams import Ids

MOST_PERIODS = 24
UNITS = ("day", "week", "month")


@dataclass(frozen=True)
class Timeline:
    names: list[str]  # of the periods, oldest first
    periods: Ids  # for each pair; -1 where it has none
    strata: Ids  # for each pair; -1 where it cannot be compared with a pair of another period


def find_timeline(pairs: pa.Table) -> Timeline:
    """Go by dates or by batches, whichever makes more pairs comparable."""
    timelines = [_timeline(pairs, _calendar(pairs["date"], (*UNITS, "quarter", "year")), "{}")]
    if "batch" in pairs.column_names:
        timelines.append(_timeline(pairs, pairs["batch"], "batch {}"))
    return max(timelines, key=lambda timeline: int(np.count_nonzero(timeline.strata >= 0)))


def demand_periods(rows: pa.Table) -> tuple[list[str], Ids]:
    """Return the names of the latest periods, and each row's or -1. Batches stand in where most rows lack a date."""
    times, name = _calendar(rows["date"], UNITS), "{}"
    if pc.count_distinct(times).as_py() < 2 or (2 * times.null_count > len(rows) and len(pc.unique(rows["batch"])) > 1):
        times, name = rows["batch"], "batch {}"
    order = pc.unique(times).drop_null().sort()[-MOST_PERIODS:]
    return [name.format(time) for time in order.to_pylist()], pc.index_in(times, order).fill_null(-1).to_numpy()


def membership(groups: Ids, count: int | None = None) -> sparse.csr_array:
    """Return (rows, groups). A row of the group -1 is in none."""
    rows, count = np.flatnonzero(groups >= 0), groups.max(initial=-1) + 1 if count is None else count
    return sparse.csr_array((np.ones(len(rows)), (rows, groups[rows])), (len(groups), count))


def _calendar(dates: pa.ChunkedArray, units: Sequence[str]) -> pa.ChunkedArray:
    """Return the first day of each date's period, in the finest unit that gives few enough periods, or the last."""
    for unit in units:
        starts = pc.floor_temporal(dates, unit=unit)
        if pc.count_distinct(starts).as_py() <= MOST_PERIODS:
            break
    return starts


def _timeline(pairs: pa.Table, times: pa.ChunkedArray, name: str) -> Timeline:
    order = pc.unique(times).drop_null().sort()
    periods = pc.index_in(times, order).fill_null(-1).to_numpy()
    category = pairs["category"]
    if "product_type" in pairs.column_names:
        category = pc.coalesce(category, pairs["product_type"])
    length = np.log2(1 + pc.utf8_length(pairs["copy"]).to_numpy()).astype(int)  # longer copy mentions more tags
    _, strata = _groups(_codes(pairs["source"]), _codes(category), length)

    counted = periods >= 0
    for column in ("title", "copy"):  # ten copies for one product, or one copy for ten, are one piece of evidence
        first, groups = _groups(periods, _codes(pairs[column]))
        counted &= first[groups] == np.arange(len(pairs))
    cells, _ = _groups(strata[counted], periods[counted])
    periods_spanned = np.bincount(strata[counted][cells], minlength=len(pairs))
    names = [name.format(time) for time in order.to_pylist()]
    return Timeline(names, periods, np.where(counted & (periods_spanned[strata] > 1), strata, -1))


def _codes(column: pa.ChunkedArray) -> Ids:
    return pc.index_in(column, pc.unique(column)).to_numpy()


def _groups(*columns: Ids) -> tuple[Ids, Ids]:
    """Group rows that agree in every column. Return each group's first row, and each row's group."""
    _, first, groups = np.unique(np.column_stack(columns), axis=0, return_index=True, return_inverse=True)
    return first, groups.ravel()
