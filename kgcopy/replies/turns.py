"""A chat log with a row for each turn: who spoke, in which conversation, and in what order."""

import logging
from collections.abc import Sequence

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.replies.context import LINES_READ
from kgcopy.replies.patterns import patterns
from knowledge.text.normalizing import normalize
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions
from warehouse.reading.sifting import with_columns
from warehouse.reading.values import parse_times
from warehouse.resources import shipped_text

logger = logging.getLogger(__name__)

ANY_DAY = "2000-01-01"


def exchanges_of(rows: pa.Table, who: str, agents: Sequence[str], options: ReadOptions) -> pa.Table:
    """`who` is the column that tells the shop's turns from the buyers'."""
    file = rows["file"][0].as_py()
    by_agent = _by_agent(file, rows[who], who, agents)
    sessions = pc.coalesce(rows["session"], _buyers(rows, who, by_agent))
    time, clock = _times(rows, options)
    turns = pa.table(
        {"session": sessions, "message": rows["message"], "by_agent": by_agent, "time": time, "clock": clock}
    ).append_column("line", pa.array(np.arange(len(rows))))
    with duckdb.connect() as db:
        db.register("turns", turns.filter(pc.field("by_agent").is_valid() & pc.field("message").is_valid()))
        query = shipped_text(__package__, "exchanges.sql")
        exchanges = db.sql(query, params={"lines": LINES_READ}).to_arrow_table()
    if not len(exchanges) and sessions.null_count < len(sessions):
        raise InputError(
            f"In no conversation of {file} does the shop answer a buyer. Name the column that tells conversations "
            "apart with --column session=HEADER, or give --column session= if they follow one another."
        )
    return exchanges


def _by_agent(file: str, names: pa.ChunkedArray, column: str, agents: Sequence[str]) -> pa.ChunkedArray:
    speakers = pc.unique(names)
    sides = [_is_agent(normalize(name), column, [*map(normalize, agents)]) for name in speakers.to_pylist()]
    if not {True, False} <= set(sides):
        raise InputError(
            f"Cannot tell the shop's messages from the buyers' in {file}. Its speakers are "
            f"{', '.join(speakers[:8].to_pylist())}. Give the shop's, or a part that their names share, with --agent."
        )
    logger.info("%s: the shop's speakers are %s", file, ", ".join(speakers.filter(pa.array(sides))[:8].to_pylist()))
    return pa.array(sides, pa.bool_()).take(pc.index_in(names, speakers))


def _is_agent(speaker: str, column: str, agents: Sequence[str]) -> bool | None:
    """Return None for a speaker who is on neither side."""
    known = patterns("speakers")
    if any(agent == speaker or (len(agent) > 1 and agent in speaker) for agent in agents):
        return True
    if known["system"].search(speaker):
        return None
    return bool(known["yes" if column == "from_agent" else "agent"].search(speaker))


def _buyers(rows: pa.Table, who: str, by_agent: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return whose conversation each turn is in, if the log names both ends and they are more than roles."""
    buyers = pc.if_else(by_agent, rows["receiver"], rows[who])
    is_named = pc.count_distinct(buyers.filter(by_agent)).as_py() > 1
    return buyers if is_named else rows["session"]


def _times(rows: pa.Table, options: ReadOptions) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """Return when each turn was sent, and the same with the time of day for those that have no date."""
    dated = parse_times(rows, "date", options)
    if rows["time"].null_count == len(rows):
        return dated, dated
    stated, days = parse_times(rows, "time", options), dated.cast(pa.date32()).cast(pa.string())
    clocks = pc.if_else(stated.is_null(), rows["time"], None)
    joined = pc.binary_join_element_wise(days.fill_null(ANY_DAY), clocks, " ")
    on_day = parse_times(with_columns(rows, time=joined), "time", options)
    time = pc.coalesce(stated, pc.if_else(days.is_valid(), on_day, None))
    return time, pc.coalesce(time, on_day)
