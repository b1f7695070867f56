"""Holding products against what a tag rules out. The vectors know no negation, so 不加绒 lies right beside 加绒."""

import numpy as np

from knowledge.text.denial import BARE_CUES, find_denials
from knowledge.text.finding import occurrences
from knowledge.text.normalizing import normalize
from recall.index.arrays import Mask, Rows
from recall.index.grams import gram_code
from recall.index.index import Index
from recall.index.postings import is_among
from recall.search.concepts import ATTRIBUTE, GOODS
from recall.search.features import Candidates, Evidence
from recall.search.limits import is_of_another_year
from recall.search.literal import LiteralMatch
from recall.search.query import KIND, Query
from recall.search.reranker import shifted

SURELY_EXCLUDED = 0.5  # the chance from which a product counts as the goods that are ruled out
DENYING = 3.0  # what a title gains in log-odds by ruling the thing out itself
IMPLYING = 0.25  # the share of its chance that it loses by surely implying it
UNPRICED = 0.25  # what is left of a product's chance where the tag has a price and the product has none


class Exclusions:
    def __init__(self, index: Index, query: Query, asked: list[Evidence]) -> None:
        self._index, self._query = index, query
        self._parts = [Evidence(index, query.concepts, part, [part]) for part in query.excluded]
        self._deniable = [
            (evidence, holders)
            for evidence in asked
            if evidence.part.role == ATTRIBUTE
            for cue in BARE_CUES
            if len(holders := index.title_grams.holders(gram_code(cue + evidence.part.text[0])))
        ]

    def applied(self, scores: np.ndarray, products: Candidates) -> np.ndarray:
        for evidence in self._parts:
            is_named, is_offered = self._mentions(evidence, products.rows)
            is_denying = is_named & ~is_offered
            implied = evidence.chances(products) * ~is_denying  # a title may offer it in other words
            if evidence.part.role in (GOODS, KIND):
                is_offered |= implied >= SURELY_EXCLUDED
            scores = ~is_offered * shifted(scores, DENYING * is_denying) * (1 - IMPLYING * implied)
        for evidence, holders in self._deniable:  # 加绒 is not met by 不加绒
            if len(places := np.flatnonzero(is_among(products.rows, holders))):
                is_named, is_offered = self._mentions(evidence, products.rows[places])
                scores[places[is_named & ~is_offered]] = 0
        if self._query.animal:
            titles = self._titles(products.rows)
            scores *= np.array([not is_of_another_year(title, self._query.animal) for title in titles], bool)
        if (self._query.min_price, self._query.max_price) != (None, None) and self._index.has_prices:
            scores = scores * np.where(np.isnan(self._index.prices[products.rows]), UNPRICED, 1)
        return scores

    def denying(self, count: int, allowed: Mask) -> Rows:
        """Return candidates that may spell out both the tag and its denials."""
        if not self._parts:
            return np.empty(0, np.int32)
        denials = [cue + part.text for part in self._query.excluded for cue in "不无"]
        return LiteralMatch(self._index, [*self._query.words, *denials]).best(count, allowed)

    def _mentions(self, evidence: Evidence, rows: Rows) -> tuple[Mask, Mask]:
        """Mark the titles that name the thing, and those that do so without denying it."""
        is_named, is_offered = np.zeros((2, len(rows)), bool)
        text, places = evidence.part.text, np.flatnonzero(evidence.literal.held(rows) > 0.5)
        for at, title in zip(places, self._titles(rows[places]), strict=True):
            is_named[at] = text in title
            is_offered[at] = text in title and not _denies(title, text)
        return is_named, is_offered

    def _titles(self, rows: Rows) -> list[str]:
        return list(map(normalize, self._index.titles(rows)))


def _denies(title: str, text: str) -> bool:
    """One denial is enough, as 无糖饼干 may go on to 糖尿病. 无印良品 is no denial, yet offers no 印良品."""
    if any(cue + text in title for cue in BARE_CUES):
        return True
    # A denial's span may stop a character short, as that of 0蔗糖 does. 未 is more often part of a name.
    spans = [range(it.cue_start + 1, it.end + (it.cue != "未")) for it in find_denials(title)]
    return any(start in span for start, _ in occurrences(text, title, overlapping=False) for span in spans)
