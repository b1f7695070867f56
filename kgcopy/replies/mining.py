"""The response set: the replies that agents send again and again, and that any buyer may be shown."""

from collections import Counter
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from kgcopy.guard.law import Law
from kgcopy.replies.canonical import gist, tidy
from kgcopy.replies.context import CHARACTERS_READ
from kgcopy.replies.screening import fault
from knowledge.vectors.bags import bags
from warehouse.errors import InputError
from warehouse.progress import progress

MOST_REPLIES = 1_000  # more than anyone would review
OPENING = 14  # characters

_FREQUENT = """
    SELECT gist, mode(reply ORDER BY length(reply), reply) AS reply, count(DISTINCT conversation) AS count
    FROM sent WHERE gist <> '' GROUP BY gist HAVING count >= $least ORDER BY count DESC, gist
"""


@dataclass(frozen=True)
class Mined:
    replies: pa.Table  # gist, reply (its commonest wording) and count, commonest first
    answers: csr_array  # (exchanges, replies): which of them the agent sent
    withheld: dict[str, int]  # frequent replies that were left out, by reason


def mine(exchanges: pa.Table, least: int, law: Law) -> Mined:
    """Keep the replies that at least `least` conversations have. Without a session, each exchange counts as one."""
    gists, sent = _sent(exchanges)
    with duckdb.connect() as db:
        db.register("sent", sent)
        frequent = db.sql(_FREQUENT, params={"least": least}).to_arrow_table()
    faults = [fault(reply, law) for reply in frequent["reply"].to_pylist()]
    replies = frequent.filter(pa.array([not reason for reason in faults], pa.bool_()))[:MOST_REPLIES]
    withheld = dict(sorted(Counter(filter(None, faults)).items()))
    if len(replies) < 2:
        raise InputError(
            f"The {len(exchanges):,} exchanges have {len(replies)} replies that are used {least} times or more and "
            f"are fit to suggest ({sum(withheld.values())} are withheld). Give more chats in Chinese, or lower --least."
        )
    return Mined(replies, bags(gists, replies["gist"].combine_chunks()), withheld)


def _sent(exchanges: pa.Table) -> tuple[pa.ListArray, pa.Table]:
    """Return the gists of each exchange's replies, and a row for each reply."""
    lists = exchanges["replies"].combine_chunks()
    distinct, rows = lists.flatten().dictionary_encode(), pc.list_parent_indices(lists)
    tidied, keys = [], []
    with progress("Mining replies", len(distinct.dictionary), "replies") as bar:
        for text in distinct.dictionary.to_pylist():
            tidied.append(tidy(text[:CHARACTERS_READ]))
            keys.append(gist(tidied[-1]))
            bar.update()
    texts, gists = (pa.array(column, pa.string()).take(distinct.indices) for column in (tidied, keys))
    conversations = pc.coalesce(exchanges["session"].take(rows), rows.cast(pa.string()))
    offsets = np.append(0, np.cumsum(pc.list_value_length(lists))).astype(np.int32)
    sent = pa.table({"gist": gists, "reply": texts, "conversation": conversations})
    return pa.ListArray.from_arrays(offsets, gists), sent


def opening(gist: str) -> str:
    """Return as much of a reply as the writer learns. The rest follows from it, and would only cost time."""
    return gist[:OPENING]
