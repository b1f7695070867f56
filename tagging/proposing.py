"""Proposing tags from the knowledge base, the titles, the copy and demand, by how much each is worth a shelf."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.kinds import NEED_KINDS
from knowledge.text.normalizing import normalize
from knowledge.vectors.bags import WordLists
from tagging.mining.mentions import rows_by_tag
from tagging.mining.ngrams import Ids, Reals
from tagging.mining.tags import known_labels, shelf_names, unbarred
from warehouse.inputs import SEARCH
from warehouse.reading.sifting import with_columns

PROPOSED = pa.schema(
    [
        *[(name, pa.string()) for name in ("tag", "kind")],
        ("chance", pa.float64()),
        *[(name, pa.int64()) for name in ("copies", "demand")],
        *[(name, pa.list_(pa.string())) for name in ("examples", "quotes")],
    ]
)

KIND_APPEAL = {"scene": 1.0, "benefit": 0.85, "audience": 0.85, "style": 0.8, SEARCH: 0.5}
FEWEST_GOODS = 4  # that the glossary lists for a need; with fewer it only defines a word, such as 磨砂
UNEXPLAINED = 0.6  # for a tag whose goods the knowledge base does not list
FEWEST_TITLES = 3  # for a tag that only titles propose
EVERYWHERE = 0.01  # of the titles; a word in more of them excludes too little


def propose_tags(mined: Sequence[pa.Table], titles: WordLists, entities: pa.Table) -> pa.Table:
    """Return `PROPOSED` with each tag's `appeal`, the highest first. `mined` has the tags of the copy and of demand."""
    labels = known_labels(entities)
    lists_goods = pc.greater(pc.count_substring(pc.field("description"), "、"), FEWEST_GOODS - 2)
    needs = entities.filter(pc.field("kind").isin(NEED_KINDS) & (lists_goods | ~pc.field("builtin")))
    listed = dict(zip(map(normalize, needs["name"].to_pylist()), needs["kind"].to_pylist(), strict=True))
    kinds = shelf_names(listed | labels)
    unused = {"chance": 1.0, "copies": 0, "demand": 0, "examples": [], "quotes": []}
    found = {name: {"tag": name, "kind": kinds[name]} for name in unbarred(list(kinds), labels)}
    for row in (row for table in mined for row in table.to_pylist()):
        found[row["tag"]] = row | found.get(row["tag"], {})
    tags = pa.Table.from_pylist([unused | row for row in found.values()], PROPOSED)

    rows, served = rows_by_tag(titles, list(found)), Counter(pc.list_flatten(entities["uses"]).to_pylist())
    in_titles, goods = np.array([[len(rows.get(tag, ())), served[tag]] for tag in found]).T
    copies, demand = tags["copies"].to_numpy(), tags["demand"].to_numpy()
    is_listed = np.array([tag in listed for tag in found])
    appeal = (
        tags["chance"].to_numpy() ** 2
        * np.array([KIND_APPEAL[kind] for kind in tags["kind"].to_pylist()])
        * np.where(is_listed, 1, UNEXPLAINED)
        * (1 + _standing(goods) + _standing(in_titles) + _standing(copies) / 2 + _standing(demand))
        / np.maximum(in_titles / max(EVERYWHERE * len(titles), 50), 1) ** 0.25
    )
    is_proposed = is_listed | (copies + demand > 0) | (in_titles >= FEWEST_TITLES)
    tags = with_columns(tags, appeal=pa.array(appeal)).filter(is_proposed)
    return tags.sort_by([("appeal", "descending"), ("tag", "ascending")])


def _standing(counts: Ids) -> Reals:
    """From 0 to 1, on a log scale on which the commonest tags tie."""
    return np.minimum(np.log1p(counts) / np.log1p(max(np.sort(counts)[-50:][0], 10)), 1)
