"""Splitting one product type into sub-markets that keywords describe.

A candidate is a set of keywords, and its members are the products that state them all. As in k-means, a good set of
clusters leaves every product near a centre; but only candidates can be clusters, so each has a name that is true of
all its members. That is facility location, which a greedy choice solves to within 1 - 1/e of the best.
"""

import numpy as np

from kgcopy.rankings.keywords import Keywords
from knowledge.vectors.word_vectors import Matrix, unit
from recall.index.arrays import Mask

Cluster = tuple[int, ...]  # columns of `Keywords.stated`

LONGEST = 3  # keywords
WIDEST = 150  # candidates of each length
SAMPLE = 4_000  # products; more would not move a centre
SYNONYMS = 0.75  # the cosine of two keywords that say the same
PER_KEYWORD = 0.025  # added to a member's cosine, so that of two like clusters the better described is taken
UNSPLIT = -0.05  # added to a product's cosine with its whole type, which is a poor place to be left in
MOST_SHARED = 0.5  # of the larger of two clusters


def find_clusters(keywords: Keywords, meanings: Matrix, vectors: Matrix, least: int, most: int) -> list[Cluster]:
    """Return up to `most` clusters of `least` products or more, the most telling first."""
    step = -(-len(vectors) // SAMPLE)
    stated, vectors = keywords.stated[::step], vectors[::step]
    candidates = _candidates(stated, _clashes(keywords, meanings), least)
    if not candidates:
        return []
    members = np.stack([stated[:, candidate].all(axis=1) for candidate in candidates]).astype(np.float32)
    sizes, everything = members.sum(axis=1), np.ones((1, len(vectors)), np.float32)
    bonus = PER_KEYWORD * np.array([len(candidate) for candidate in candidates], np.float32)
    nearness = members * (_nearness(members, vectors) + bonus[:, None])  # (candidates, products)
    reached = np.maximum(_nearness(everything, vectors)[0] + UNSPLIT, 0)
    is_open, chosen = np.ones(len(candidates), bool), list[Cluster]()
    while len(chosen) < most and (gains := np.maximum(nearness - reached, 0).sum(axis=1) * is_open).any():
        best = int(gains.argmax())
        chosen.append(candidates[best])
        reached = np.maximum(reached, nearness[best])
        is_open &= members @ members[best] <= MOST_SHARED * np.maximum(sizes, sizes[best])
    return chosen


def _nearness(members: Matrix, vectors: Matrix) -> Matrix:
    """Return each member's cosine with the rest of its cluster: with itself counted, tiny clusters would win."""
    sums = members @ vectors
    dots, squares = sums @ vectors.T, np.square(sums).sum(axis=1, keepdims=True)
    return (dots - 1) / np.sqrt(np.maximum(squares - 2 * dots + 1, 1e-6))


def _clashes(keywords: Keywords, meanings: Matrix) -> Mask:
    """Mark the pairs of keywords that cannot stand in one title: rivals for one slot, and those that say the same."""
    slots, meanings = np.array(keywords.slots, str), unit(meanings)
    echoes = [[not set(word).isdisjoint(other) for other in keywords.words] for word in keywords.words]
    return (slots[:, None] == slots) | (meanings @ meanings.T > SYNONYMS) | np.array(echoes, bool)


def _candidates(stated: Mask, clashes: Mask, least: int) -> list[Cluster]:
    """Grow the commonest sets a keyword at a time, as Apriori does."""
    found: list[Cluster] = []
    level: list[Cluster] = [()]
    counted = stated.astype(np.float32)
    for _ in range(LONGEST):
        sizes: dict[Cluster, float] = {}
        for cluster in level:
            counts = stated[:, cluster].all(axis=1).astype(np.float32) @ counted
            for added in np.flatnonzero((counts >= least) & ~clashes[list(cluster)].any(axis=0)).tolist():
                sizes[tuple(sorted((*cluster, added)))] = counts[added]
        level = sorted(sizes, key=lambda cluster: (-sizes[cluster], cluster))[:WIDEST]
        found += level
    return found
