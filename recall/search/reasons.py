"""Why a product was recalled: the words of its title that gave the most of its score."""

from itertools import chain

import numpy as np

from knowledge.ragged import places
from knowledge.text.normalizing import spelling
from recall.index.arrays import Rows
from recall.search.ranking import Ranker

REASONS = 3
WEAKEST_REASON = 0.35  # against the strongest


def because(ranker: Ranker, rows: Rows, titles: list[str]) -> list[list[str]]:
    """Return the reasons for each row, as its title spells them.

    A word counts by its pull on the title's vector, and by the share of the query that it spells out.
    """
    index = ranker.index
    held = index.title_terms.take(rows)
    title, (terms, term) = held.owners(), np.unique(held.items, return_inverse=True)
    pulls = np.maximum(index.term_directions(terms) @ ranker.query.vector * index.term_lengths[terms], 0)[term]
    parts = pulls / np.maximum(np.bincount(title, pulls, len(rows)), 1e-9)[title]
    for evidence in chain(*ranker.senses):
        parts += (0.1 + evidence.part.literalness) * evidence.literal.held_by_terms(terms)[term]

    strongest = np.zeros(len(rows))
    np.maximum.at(strongest, title, parts)
    telling = np.flatnonzero(parts > WEAKEST_REASON * strongest[title])
    telling = telling[np.lexsort((-parts[telling], title[telling]))]
    telling = telling[places(title[telling]) < REASONS]
    reasons: list[list[str]] = [[] for _ in titles]
    words = index.term_words.take(terms[term[telling]]).to_pylist()
    for at, word in zip(title[telling].tolist(), words, strict=True):
        if (spelt := spelling(word, titles[at])) not in reasons[at]:
            reasons[at].append(spelt)
    return reasons
