"""One search, from a query's numbers to its best rows. It runs as it stands on NumPy, and `compiled` compiles it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recall.search.primitives import (
    SHORT_UNIT,
    UNIT,
    Bytes,
    Grams,
    Ints,
    Lists,
    Mask,
    Postings,
    best,
    best_tallies,
    dots,
    greatest,
    members,
    tally,
)

Floats = NDArray[np.float64]

CUT_OFF = 0.53  # from this score up a product fits, whatever the query
BEST_TERM_SHARE = 0.3  # a long title dilutes its one telling word, so that word also counts alone
ENOUGH_LETTER = 0.5  # of a search: a title with more of it gains, and one with less loses
WEAKEST_LETTER = 0.3  # against the best literal match; a weaker one is no candidate
WHOLE_QUERY = 255  # the sum of the shares of a query's grams
USUAL_FACTOR = 199  # the length factor of a title of the usual length; the shortest has 255
TELLING_TERMS = 8  # the linked terms nearest to a query, whose holders are candidates
SCORE_STEPS = 2**22  # scores are ranked as whole numbers


class Clusters(NamedTuple):
    """Products in lists of near neighbours, as int8 codes on the catalog's main axes."""

    axes: NDArray[np.int16]  # (code width, vector width)
    centres: NDArray[np.int8]  # (lists, code width)
    reaches: Ints  # (lists,) how much nearer than its centre a list's best member tends to be
    lists: Lists  # of rows
    codes: NDArray[np.int8]  # (products, code width) list after list


class Entries(NamedTuple):
    """What products are scored by."""

    vectors: NDArray[np.int16]  # (products, width)
    directions: NDArray[np.int8]  # (linked terms, width)
    links: Lists  # each title's linked terms
    holders: Lists  # each linked term's rows, the most like it first
    postings: Postings
    factors: Bytes  # (padded rows,) a longer title counts for less


class Probe(NamedTuple):
    """A query in numbers."""

    vector: NDArray[np.int16]
    grams: NDArray[np.uint32]  # codes
    weights: Floats  # of each gram, beside its idf
    literalness: float
    letter_weight: float


def nearest(clusters: Clusters, vector: NDArray[np.int16], count: int, scanned: int, allowed: Mask) -> Ints:
    """Return the `count` nearest of about `scanned` allowed products, which come from the most promising lists."""
    turned = (dots(clusters.axes, None, vector) // UNIT).astype(np.int16)
    promise = dots(clusters.centres, None, turned)
    promise += clusters.reaches
    lists = scanned * len(promise) // len(clusters.codes) + 1
    while True:
        places = members(clusters.lists, best(promise, lists), allowed, len(clusters.codes))
        if 4 * len(places) >= 3 * scanned or lists >= len(promise):
            return clusters.lists.items[places[best(dots(clusters.codes, places, turned), count)]]
        lists = lists * scanned // max(len(places), scanned // 8 + 1) + 1  # a filter has thinned them


def rank(
    entries: Entries, probe: Probe, near: Ints, held: int, literal: int, count: int, allowed: Mask
) -> tuple[Ints, Floats]:
    """Score the `near` rows, `held` holders of each telling term and the `literal` best literal matches.

    Return the `count` best rows and their scores, best first and of equals the earliest.
    """
    of_terms = dots(entries.directions, None, probe.vector)
    holding = members(entries.holders, best(of_terms, TELLING_TERMS), allowed, held) if held else near[:0]
    rows = np.concatenate((near, entries.holders.items[holding]))
    grams = look_up(entries.postings, probe, share_out(entries, probe))
    if literal:
        matching, sums = best_tallies(entries.postings, grams, entries.factors, allowed, literal)
        letters = letters_of(entries, sums[matching], matching)
        matching = matching[letters > WEAKEST_LETTER * (letters.max() if len(letters) else 0)]
        rows = distinct(np.concatenate((rows, matching)), len(entries.vectors))
        sums = sums[rows]
    else:
        rows = distinct(rows, len(entries.vectors))
        sums = tally(entries.postings, grams, rows)
    steps = (weigh(entries, probe, rows, sums, of_terms) * SCORE_STEPS).astype(np.int64)
    keys = steps * len(entries.vectors) - rows
    top = best(keys, count)
    top = top[np.argsort(-keys[top], kind="mergesort")]
    return rows[top], steps[top] / SCORE_STEPS


def score(entries: Entries, probe: Probe, rows: Ints) -> Floats:
    grams = look_up(entries.postings, probe, share_out(entries, probe))
    return weigh(
        entries, probe, rows, tally(entries.postings, grams, rows), dots(entries.directions, None, probe.vector)
    )


def distinct(rows: Ints, total: int) -> Ints:
    """Drop the repeats among numbers below `total`. Of the places that are written to one cell, one remains."""
    place_of, places = np.empty(total, np.int32), np.arange(len(rows))
    place_of[rows] = places
    return rows[place_of[rows] == places]


def share_out(entries: Entries, probe: Probe) -> Bytes:
    """Share the query among its grams by idf."""
    _, holders = find_grams(entries.postings, probe)
    idf = np.log1p((len(entries.vectors) - holders + 0.5) / (np.maximum(holders, 1) + 0.5))
    running = np.cumsum(np.concatenate((np.zeros(1), idf * probe.weights)))
    rounded = np.rint(running * (WHOLE_QUERY / max(running[-1], 1e-9)))  # so that the shares sum to the whole
    return (rounded[1:] - rounded[:-1]).astype(np.uint8)


def look_up(postings: Postings, probe: Probe, shares: Bytes) -> Grams:
    places, holders = find_grams(postings, probe)
    held = np.flatnonzero(holders * shares)
    return Grams(places[held], shares[held])


def find_grams(postings: Postings, probe: Probe) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the place of each of the query's grams, and how many rows hold it."""
    places = np.searchsorted(postings.codes, probe.grams)
    return places, postings.edges[np.searchsorted(postings.codes, probe.grams, "right")] - postings.edges[places]


def letters_of(entries: Entries, sums: Bytes, rows: Ints) -> Floats:
    """Return about 1 where a title of the usual length has the whole query."""
    return sums * (entries.factors[rows] / (WHOLE_QUERY * USUAL_FACTOR))


def weigh(entries: Entries, probe: Probe, rows: Ints, sums: Bytes, of_terms: Ints) -> Floats:
    """Return the rows' scores, given their tallies and each linked term's similarity."""
    whole = dots(entries.vectors, rows, probe.vector) / (UNIT * UNIT)
    best_term = np.maximum(whole, greatest(entries.links, rows, of_terms) / (UNIT * SHORT_UNIT))
    meaning = (1 - BEST_TERM_SHARE) * whole + BEST_TERM_SHARE * best_term
    letters = letters_of(entries, sums, rows)
    letter = letters * letters - probe.literalness * ENOUGH_LETTER**2
    return CUT_OFF + (meaning - CUT_OFF + probe.letter_weight * letter) / (1 + probe.letter_weight)
