"""Crediting a title's terms with its score. Like `search`, it runs as it stands on NumPy and is also compiled."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recall.search.primitives import EVERY, UNIT, Ints, Lists, Postings, dots, greatest, members, tally
from recall.search.search import SCORE_STEPS, WHOLE_QUERY, Entries, Probe, letters_of, look_up, share_out

REASONS = 3
WEAKEST_REASON = 0.35  # against the strongest


class Wording(NamedTuple):
    titles: Lists  # of terms
    weights: NDArray[np.uint16]  # of each term in its title, as the bits of a float16, which Numba lacks
    directions: NDArray[np.int8]  # (terms, width)
    lengths: NDArray[np.float32]  # (terms,)
    postings: Postings  # the terms that hold each gram


def credit(entries: Entries, wording: Wording, probe: Probe, rows: Ints) -> tuple[NDArray[np.int64], Ints]:
    """Return places in `rows`, and beside them each row's telling terms, strongest first.

    A term's part in the similarity is its pull on the title's vector. Its part in the literal match is its echo: the
    sum of the shares of the query's grams that it holds.
    """
    cells = members(wording.titles, rows, EVERY, len(wording.lengths))
    counts = wording.titles.edges[rows + 1] - wording.titles.edges[rows]
    terms, title = wording.titles.items[cells], np.repeat(np.arange(len(rows)), counts)
    weights = (wording.weights[cells].astype(np.int64) << 42).view(np.float64) * 2.0**1008  # none is negative
    similarities = dots(wording.directions, terms, probe.vector).astype(np.float64)
    pulls = np.maximum(similarities * wording.lengths[terms], 0.0) * weights
    whole = np.abs(dots(entries.vectors, rows, probe.vector) / (UNIT * UNIT))
    for_a_pull = whole / np.maximum(np.bincount(title, pulls, len(rows)), 1e-9)

    shares = share_out(entries, probe)
    echoes = tally(wording.postings, look_up(wording.postings, probe, shares), terms)
    letters = letters_of(entries, tally(entries.postings, look_up(entries.postings, probe, shares), rows), rows)
    for_an_echo = probe.letter_weight * letters / WHOLE_QUERY

    parts = pulls * for_a_pull[title] + echoes * for_an_echo[title]
    telling = strongest((parts * SCORE_STEPS).astype(np.int32), title, len(rows))
    return title[telling], terms[telling]


def strongest(parts: Ints, title: NDArray[np.int64], titles: int) -> Ints:
    """Return the places of each title's greatest parts, greatest first and of equals the earliest."""
    places = np.arange(len(parts), dtype=np.int32)
    by_title = Lists(np.searchsorted(title, np.arange(titles + 1)), places)
    strong = places[parts > WEAKEST_REASON * greatest(by_title, np.arange(titles, dtype=np.int32), parts)[title]]
    strong = strong[np.argsort((title[strong] << 32) - parts[strong], kind="mergesort")]
    owners = np.concatenate((np.full(REASONS, -1), title[strong]))
    return strong[owners[REASONS:] != owners[:-REASONS]]  # a later one has its own title so many places back
