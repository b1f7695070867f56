"""The literal match: BM25 over grams, scaled so that a title of the usual length with the whole query gets 1."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array

from knowledge.ragged import distinct
from recall.index.arrays import Mask, Rows
from recall.index.grams import query_grams
from recall.index.index import Index
from recall.index.postings import is_among

SATURATION, LENGTH_EFFECT = 1.2, 0.4  # BM25's k1 and b
USUAL_GRAMS = 50  # in a title
POSTINGS_A_CANDIDATE = 50  # that are read to find candidates, those of the rarest grams first

_LENGTHS = np.arange(256, dtype=np.float32) / USUAL_GRAMS
_LENGTH_FACTORS = (1 + SATURATION) / (1 + SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * _LENGTHS))


class LiteralMatch:
    def __init__(self, index: Index, words: Sequence[str]) -> None:
        self._index, grams = index, query_grams(words)
        self._codes, self._holders = list(grams), list(map(index.title_grams.holders, grams))
        self._counts = np.array(list(map(len, self._holders)), np.int64)
        weights = np.log1p((len(index) - self._counts + 0.5) / (np.maximum(self._counts, 1) + 0.5))
        weights *= list(grams.values())
        self._shares = (weights / max(weights.sum(), 1e-9)).astype(np.float32)

    def score(self, rows: Rows) -> np.ndarray:
        return self.held(rows) * self.length_factors(rows)

    def held(self, rows: Rows) -> np.ndarray:
        """Return the share of the query that each title holds."""
        return self._held(rows, self._holders)

    def held_by_terms(self, terms: Rows) -> np.ndarray:
        """Return the share of the query that each term holds."""
        return self._held(terms, list(map(self._index.term_grams.holders, self._codes)))

    def best(self, count: int, allowed: Mask) -> Rows:
        """Return about `count` allowed rows that hold the most of the query, in no order."""
        grams, holders, read = [], [], 0
        share = np.count_nonzero(allowed) / max(len(allowed), 1)
        for gram in np.argsort(self._counts, kind="stable").tolist():
            if read > count and read + self._counts[gram] * share > POSTINGS_A_CANDIDATE * count:
                break
            grams.append(gram)
            holders.append(self._holders[gram].compress(allowed.take(self._holders[gram])))
            read += len(holders[-1])
        if not read:
            return np.empty(0, np.int32)
        rows, edges = np.concatenate(holders), np.cumsum([0, *map(len, holders)], dtype=np.int32)
        sums = csc_array((np.ones(read, np.float32), rows, edges), (len(allowed), len(grams))) @ self._shares[grams]
        rows = distinct(rows)
        if len(rows) > count:
            rows = rows[np.argpartition(-sums.take(rows) * self.length_factors(rows), count)[:count]]
        return rows

    def _held(self, rows: Rows, holders: list[Rows]) -> np.ndarray:
        sums = np.zeros(len(rows), np.float32)
        for share, holding in zip(self._shares, holders, strict=True):
            sums += share * is_among(rows, holding)
        return sums

    def length_factors(self, rows: Rows) -> np.ndarray:
        return _LENGTH_FACTORS.take(self._index.gram_counts.take(rows))
