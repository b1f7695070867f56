"""What demand says of tags: how much each is wanted, how that is changing, and which products buyers say serve it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from knowledge.text.denial import find_denials, is_denied
from tagging.demand_trends import find_demand_trends
from tagging.mining.examples import buyers_clauses
from tagging.mining.tags import MinedTag
from tagging.periods import membership
from tagging.seasons import SEASONS, find_seasons
from tagging.trends import TRENDS, uses_of
from warehouse.inputs import SEARCH

WANTED = pa.schema(
    [
        *[(name, pa.string()) for name in ("tag", "kind")],
        ("chance", pa.float64()),
        *[(name, pa.bool_()) for name in ("arrived", "coined")],
        ("demand", pa.int64()),
        ("quotes", pa.list_(pa.string())),
    ]
)
LESSONS = pa.schema([("tag", pa.string()), ("id", pa.string()), ("buyers", pa.int64())])

MOST_PHRASES = 200  # whole searches that are kept because they are rising or coming into season
FEWEST_BUYERS = 2
LEAST_SHARE = 0.005  # of a product's reviews


def weigh_demand(texts: pa.Table, mined: Sequence[MinedTag], mentions: pa.Table) -> dict[str, pa.Table]:
    """Return the tables `tags` (`WANTED`), `trends` and `seasons`. A rising search is a tag of the kind `search`."""
    is_search, counts = pc.equal(texts["kind"], SEARCH).to_numpy(), texts["count"].to_numpy()
    names = pa.array([it.tag for it in mined], pa.string())
    phrases = pc.unique(texts["text"].filter(is_search))
    phrases = phrases.filter(pc.invert(pc.is_in(phrases, names))).sort()
    whole = membership(np.where(is_search, pc.index_in(texts["text"], phrases).fill_null(-1), -1), len(phrases))
    uses = sparse.vstack([uses_of(names, mentions, len(texts)), whole.T], "csr")
    everything = pa.concat_arrays([names, phrases])

    trends, seasons = [TRENDS.empty_table()], [SEASONS.empty_table()]
    for are_searches in (True, False):
        if len(rows := np.flatnonzero(is_search == are_searches)):
            trends.append(find_demand_trends(everything, uses[:, rows], texts.take(rows), are_searches))
            seasons.append(find_seasons(everything, uses[:, rows], texts["date"].take(rows), counts[rows]))
    tables = {"trends": pa.concat_tables(trends), "seasons": pa.concat_tables(seasons)}

    demand = dict(zip(everything.to_pylist(), (uses @ counts).astype(int).tolist(), strict=True))
    moving = {
        *tables["trends"].filter(pc.field("rising"))["tag"].to_pylist(),
        *tables["seasons"].filter(pc.field("upcoming"))["tag"].to_pylist(),
    }
    searches = sorted(moving - set(names.to_pylist()), key=lambda phrase: (-demand[phrase], phrase))[:MOST_PHRASES]
    written: list[list[str]] = [
        [] if skip else words for skip, words in zip(is_search, texts["words"].to_pylist(), strict=True)
    ]
    wanted = [
        vars(it) | {"demand": demand[it.tag], "quotes": quotes}
        for it, quotes in zip(mined, buyers_clauses(mined, written), strict=True)
    ]
    wanted += [{"tag": it, "kind": SEARCH, "chance": 1.0, "demand": demand[it], "quotes": []} for it in searches]
    tags = pa.Table.from_pylist(wanted, WANTED)
    return {name: table.filter(pc.is_in(table["tag"], tags["tag"])) for name, table in tables.items()} | {"tags": tags}


def affirmed(texts: pa.Table, mentions: pa.Table) -> pa.Table:
    """Leave out the mentions in complaints, and those that a buyer denies: 不适合露营."""
    words, complaints = texts["words"].to_pylist(), texts["complaint"].to_pylist()
    is_kept = [
        not complaints[row] and not is_denied(find_denials("".join(words[row])), sum(map(len, words[row][:start])))
        for row, start in zip(mentions["row"].to_pylist(), mentions["start"].to_pylist(), strict=True)
    ]
    return mentions.filter(pa.array(is_kept, pa.bool_()))


def find_lessons(texts: pa.Table, mentions: pa.Table) -> pa.Table:
    """Return `LESSONS`: the tags that several of a product's buyers use of it."""
    ids = pc.if_else(pc.equal(texts["kind"], SEARCH), None, texts["product_id"]).to_pylist()
    reviews = Counter(ids)
    said = set(zip(mentions["tag"].to_pylist(), mentions["row"].to_pylist(), strict=True))
    buyers = Counter((tag, ids[row]) for tag, row in said if ids[row] is not None)
    lessons = [
        {"tag": tag, "id": product, "buyers": count}
        for (tag, product), count in sorted(buyers.items())
        if count >= max(FEWEST_BUYERS, LEAST_SHARE * reviews[product])
    ]
    return pa.Table.from_pylist(lessons, LESSONS)
