"""Grouping tags into themes: the communities of the graph that joins each tag to its nearest ones."""

import networkx as nx
import numpy as np
import pyarrow as pa

from knowledge.vectors.word_vectors import Matrix
from tagging.mining.tag_graph import similarities

THEMES = pa.schema([("tag", pa.string()), ("theme", pa.string())])

NEIGHBOURS = 8
LEAST_SIMILARITY = 0.3
TAGS_IN_A_NAME = 3


def find_themes(tags: pa.Table, matrix: Matrix, tag2tag: pa.Table, seed: int = 0) -> pa.Table:
    """Return `THEMES` in the order of `tags`, which is strongest first. A tag that is like no other has no theme."""
    names = tags["tag"].to_pylist()
    alike = similarities(tags, matrix, tag2tag)
    np.fill_diagonal(alike, 0)
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        (tag, int(other), float(row[other]))
        for tag, row in enumerate(alike)
        for other in np.argsort(-row, kind="stable")[:NEIGHBOURS]
        if row[other] >= LEAST_SIMILARITY
    )
    themes: dict[int, str] = {}
    for community in nx.community.louvain_communities(graph, resolution=1 + len(names) / 1000, seed=seed):
        themes |= dict.fromkeys(community, _name([names[tag] for tag in sorted(community)]))
    return pa.table([names, [themes.get(tag) for tag in range(len(names))]], schema=THEMES)


def _name(members: list[str]) -> str:
    """Join the strongest tags, passing over any that repeats a stronger one."""
    chosen: list[str] = []
    for tag in members:
        if not any(tag in other or other in tag for other in chosen):
            chosen.append(tag)
    return "、".join(chosen[:TAGS_IN_A_NAME])
