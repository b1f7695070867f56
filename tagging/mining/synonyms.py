"""Proposing that tags be merged.

Vectors alone put 春季 beside 秋季 and 通勤 beside 正式场合. So two tags must be of one kind and say the same
once their rewordings (藏肉 for 遮肉, 街头感 for 街头风) and the knowledge base's aliases are undone; the vectors then
check that they are used alike.
"""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.kinds import NEED_KINDS
from knowledge.text.normalizing import normalize
from knowledge.vectors.word_vectors import Matrix
from tagging.clauses import patterns
from tagging.mining.tag_graph import similarities

MERGES = pa.schema([("tag", pa.string()), ("into", pa.string()), ("similarity", pa.float64())])

LEAST_SIMILARITY = 0.35


def propose_merges(tags: pa.Table, matrix: Matrix, tag2tag: pa.Table, entities: pa.Table) -> pa.Table:
    """Return `MERGES`, each of a tag into a stronger one that is itself merged into none. `tags` is strongest first."""
    names = tags["tag"].to_pylist()
    alike = similarities(tags, matrix, tag2tag)
    needs = entities.filter(pc.field("kind").isin(NEED_KINDS)).select(["name", "aliases"]).to_pylist()
    usual_names = {normalize(alias): normalize(need["name"]) for need in needs for alias in need["aliases"]}
    heads: dict[tuple[str, str], list[int]] = defaultdict(list)
    merges = []
    for tag, (name, kind) in enumerate(zip(names, tags["kind"].to_pylist(), strict=True)):
        rivals = heads[kind, _gist(usual_names.get(name, name))]
        head = next((head for head in rivals if alike[tag, head] >= LEAST_SIMILARITY), None)
        if head is None:
            rivals.append(tag)
        else:
            merges.append({"tag": name, "into": names[head], "similarity": float(alike[tag, head])})
    return pa.Table.from_pylist(merges, MERGES)


def _gist(tag: str) -> str:
    """Return what is left of a tag without its rewordings, in no order: 防风保暖 is 保暖防风."""
    for plain, wordings in patterns("rewordings").items():
        tag = wordings.sub(plain, tag)
    return "".join(sorted(tag))
