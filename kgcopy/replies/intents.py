"""Intents, spread from a few seeds over a graph of replies, their n-grams and the messages that they answer."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from kgcopy.replies.canonical import NEGATIVE, POSITIVE, gist, tone
from kgcopy.replies.ngrams import text_vectors
from warehouse.resources import shipped_toml

MESSAGE_SHARE = 0.15  # of an edge's weight; one message has answers of many intents, so wording counts for more
WEAKEST_EDGE = 0.2
LEAK = 0.35  # the pull toward having no intent, which makes a label fade with each step from its seed
REACHED = 0.22
STEPS = 5  # of spreading in each round, as in the paper
NAME_CHARACTERS = 20


def find_intents(replies: Sequence[str], messages: csr_array) -> list[str]:
    """Name the intent of each reply, commonest first. `messages` has the n-grams of the messages that each answers.

    Replies that no label reaches become the seeds of new intents, and the labels spread again.
    """
    seeds = shipped_toml(__package__, "seeds.toml")
    examples = [(example, intent) for intent, texts in seeds.items() for example in texts]
    texts = [*replies, *(example for example, _ in examples)]
    edges = _edges(texts, messages)
    named = {gist(example): intent for example, intent in examples}
    seeded = {node: named[key] for node, key in enumerate(map(gist, texts)) if key in named}
    while True:
        names, scores = _spread(edges, seeded)
        unreached = np.flatnonzero(scores.max(1) < REACHED)
        if not len(unreached):
            return [names[label] for label in scores[: len(replies)].argmax(1)]
        for node in _apart(unreached, edges):
            name = intent_name(texts[node])
            seeded[node] = texts[node] if name in seeded.values() else name


def intent_name(reply: str) -> str:
    """Name an intent after the reply that founds it."""
    return reply if len(reply) <= NAME_CHARACTERS else f"{reply[: NAME_CHARACTERS - 1]}…"


def _edges(texts: Sequence[str], messages: csr_array) -> csr_array:
    """Return the weight of the two-step paths between replies, through a shared n-gram or a like message."""
    wording, asked = text_vectors(map(gist, texts)), normalize(messages)
    weights = (wording @ wording.T).toarray()
    count = asked.shape[0]
    weights[:count, :count] += MESSAGE_SHARE * ((asked @ asked.T).toarray() - weights[:count, :count])
    tones = np.array([tone(text) for text in texts])
    asks = np.array([gist(text).endswith("吗") for text in texts])
    apart = np.outer(tones == NEGATIVE, tones != NEGATIVE) | np.outer(asks, tones == POSITIVE)
    weights[apart | apart.T] = 0  # 可以 is most of 不可以 and of 可以吗
    weights[weights < WEAKEST_EDGE] = 0
    np.fill_diagonal(weights, 0)
    return csr_array(weights**2)


def _spread(edges: csr_array, seeded: dict[int, str]) -> tuple[list[str], NDArray[np.float32]]:
    names, labels = np.unique(list(seeded.values()), return_inverse=True)
    scores, pull = np.zeros((edges.shape[0], len(names)), np.float32), edges.sum(1)[:, None] + LEAK
    for _ in range(STEPS + 1):
        scores = edges @ scores / pull
        scores[list(seeded)] = 0
        scores[list(seeded), labels] = 1
    return names.tolist(), scores


def _apart(nodes: NDArray[np.intp], edges: csr_array) -> list[int]:
    """Return the first of `nodes`, and each later one that is no neighbour of one already taken."""
    taken, is_near = [], np.zeros(edges.shape[0], bool)
    for node in nodes.tolist():
        if not is_near[node]:
            taken.append(node)
            is_near[edges.indices[edges.indptr[node] : edges.indptr[node + 1]]] = True
    return taken
