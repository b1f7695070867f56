"""Proposing that tags be merged.

Vectors alone put 春季 beside 秋季 and 通勤 beside 正式场合. So two tags must be of one kind and say the same
once their rewordings are undone (遮肉 and 藏肉, 街头风 and 街头感); the vectors then check that they are used alike.
"""

from collections import defaultdict

import pyarrow as pa

from knowledge.vectors import Matrix
from tagging.clauses import patterns
from tagging.tag_graph import similarities

MERGES = pa.schema([("tag", pa.string()), ("into", pa.string()), ("similarity", pa.float64())])

LEAST_SIMILARITY = 0.35


def propose_merges(tags: pa.Table, matrix: Matrix, tag2tag: pa.Table) -> pa.Table:
    """Return `MERGES`, each of a tag into a stronger one that is itself merged into none. `tags` is strongest first."""
    names = tags["tag"].to_pylist()
    alike = similarities(tags, matrix, tag2tag)
    heads: dict[tuple[str, str], list[int]] = defaultdict(list)
    merges = []
    for tag, (name, kind) in enumerate(zip(names, tags["kind"].to_pylist(), strict=True)):
        rivals = heads[kind, _gist(name)]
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
