"""Why a product was recalled: the words of its title that gave the most of its score."""

import numpy as np

from knowledge.text.normalizing import spelling
from recall.index.neighbours import Rows
from recall.search.ranking import Ranker


def because(ranker: Ranker, rows: Rows, titles: list[str]) -> list[list[str]]:
    """Return the reasons for each row, as its title spells them."""
    index = ranker.index
    places, terms = index.engine.credit(index.entries, index.wording, ranker.probe, rows.astype(np.int32))
    reasons: list[list[str]] = [[] for _ in titles]
    for at, word in zip(places.tolist(), index.term_words.take(terms).to_pylist(), strict=True):
        if (spelt := spelling(word, titles[at])) not in reasons[at]:
            reasons[at].append(spelt)
    return reasons
