"""Ranking products for a query: FAISS and the literal match propose candidates, and the reranker scores each.

A score is the chance that the product fits, so it means the same on every shelf.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from knowledge.ragged import distinct
from knowledge.vectors.word_vectors import Matrix, unit
from recall.index.arrays import Mask, Rows
from recall.index.index import Index
from recall.index.postings import is_among
from recall.search.concepts import GOODS, NEED
from recall.search.exclusions import Exclusions
from recall.search.features import Candidates, Evidence
from recall.search.feedback import Feedback, resemblance
from recall.search.limits import ANIMALS, selling_year
from recall.search.query import ANYTHING, EXAMPLES, Query
from recall.search.reranker import chance, logit, shifted

Scores = NDArray[np.floating]

CUT_OFF = 0.3  # from this chance up a product may stand on a shelf
LEAST_ASKED = 100
NEAR, OF_A_KIND, LITERAL = 8, 1, 6  # candidates from each source, for each product that is asked for
DOUBTING_BUYERS = 2  # so many who use a tag of a product give it even odds
LETTER_WEIGHT, EVEN_MATCH, SEARCH_SLOPE, RERANKER_SAY = 3.0, 1.9, 2.0, 0.12  # for a search
SOME_LETTER, SPELT_OUT = 0.5, 8.0  # the log-odds that goods gain for spelling out more of a compound than this
SALES_SAY = 0.2  # where a tag only sets limits, all within them fit, and best sellers lead
MOST_KINDS = 4  # of goods, each with a vector of its own
SCORED_OUTRIGHT = 1000  # so few allowed products are all scored, which is as quick as choosing among them


@dataclass(frozen=True)
class Ranking:
    rows: Rows
    scores: Scores

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: slice | np.ndarray) -> Self:
        return type(self)(self.rows[chosen], self.scores[chosen])

    def joined(self, other: Self) -> Self:
        return type(self)(np.append(self.rows, other.rows), np.append(self.scores, other.scores))

    def best_first(self) -> Self:
        return self[np.argsort(-self.scores, kind="stable")]


class Ranker:
    """One query against one index."""

    def __init__(self, index: Index, query: Query) -> None:
        self.index, self.query = index, query
        self.nearest: list[Rows] | None = None  # FAISS's candidates, where a batch has found them

    @cached_property
    def senses(self) -> list[list[Evidence]]:
        return [
            [Evidence(self.index, self.query.concepts, part, sense) for part in sense] for sense in self.query.senses
        ]

    def rank(self, count: int, allowed: Mask | None = None) -> Ranking:
        """Return up to `count` allowed products, best first. By default all that are on sale are allowed."""
        return self.search(max(count, LEAST_ASKED), self.index.on_sale if allowed is None else allowed)[:count]

    def search(self, asked: int, allowed: Mask) -> Ranking:
        """Return all the candidates that it takes to find the `asked` best, best first."""
        rows = self._candidates(asked, self.within_price(allowed))
        ranking = Ranking(rows, self.score(rows))
        return ranking[ranking.scores > 0].best_first()

    def score(self, rows: Rows) -> Scores:
        """A product that the tag rules out gets 0."""
        products = Candidates(self.index, rows)
        scores = self._chances(products)
        if self.query.liked or self.query.unliked:
            scores = self._feedback.applied(scores, products)
        return self._exclusions.applied(scores, products)

    def is_outdated(self, rows: Rows) -> Mask:
        """Mark the titles that name a year of the zodiac other than the tag's or, if it names none, the coming one."""
        animal = self.query.animal or ANIMALS[selling_year(date.today()) % 12]
        return is_among(rows, self.index.title_grams.holders_of_any(tuple(f"{it}年" for it in ANIMALS if it != animal)))

    def within_price(self, allowed: Mask) -> Mask:
        """An unknown price is not outside the tag's limits."""
        if self.query.min_price is not None:
            allowed = allowed & ~(self.index.prices < self.query.min_price)
        if self.query.max_price is not None:
            allowed = allowed & ~(self.index.prices > self.query.max_price)
        return allowed

    @cached_property
    def probes(self) -> tuple[Matrix, Matrix]:
        """Return the vectors to search with: one for each sense, and one for each kind of goods that serves it."""
        wholes, narrower = [], [example.vector for example in self.query.liked[-MOST_KINDS:]]
        for sense in self.senses:
            whole = unit(np.sum([part.part.vector for part in sense], axis=0))
            wholes += [whole] * bool(whole.any())
            if len(sense) == 1 or all(part.part.role == NEED for part in sense[1:]):
                narrower += [unit(whole + goods) for goods in sense[-1].goods_by_kind(MOST_KINDS)]
            else:
                narrower += [unit(whole + sense[-1].part.vector)]
        width = len(self.query.vector)
        return np.reshape(wholes, (-1, width)), np.reshape(narrower, (-1, width))

    def _chances(self, products: Candidates) -> np.ndarray:
        best = np.zeros(len(products.rows))
        for sense in self.senses:
            if sense[0].part.role == ANYTHING:
                fits = chance(1 + SALES_SAY * self.index.log_sales[products.rows])
            elif sense[0].part.role == EXAMPLES:
                fits = resemblance(products, sense[0].part.vector)
            else:
                chances = np.array([part.chances(products) for part in sense])
                for of_part, evidence in zip(chances, sense, strict=True):
                    if vouched := self._vouched.get(evidence.part.text):
                        of_part += (1 - of_part) * [vouched.get(row, 0) for row in products.rows.tolist()]
                fits = chances.prod(axis=0)
                if sense[0].part.is_search:
                    fits = _as_search(fits, sense[0], products)
                elif len(sense) > 1 and sense[-1].part.role == GOODS:  # half a search: 女士真皮钱包
                    fits = shifted(fits, SPELT_OUT * np.maximum(sense[0].literal.score(products.rows) - SOME_LETTER, 0))
            np.maximum(best, fits, out=best)
        return best

    @cached_property
    def _vouched(self) -> dict[str, dict[int, float]]:
        """For each part, the products whose buyers speak of it, with the chance that they are right."""
        buyers = self.query.concepts.buyers
        return {
            part.text: {
                row: count / (count + DOUBTING_BUYERS)
                for id, count in buyers[part.text].items()
                if (row := self.index.row_of(id)) is not None
            }
            for part in self.query.parts
            if part.text in buyers
        }

    @cached_property
    def _feedback(self) -> Feedback:
        """A judged product that has left the catalog is taken to have had even odds."""
        rows = np.array([example.row for example in (*self.query.liked, *self.query.unliked)])
        chances = np.full(len(rows), 0.5)
        chances[rows >= 0] = self._chances(Candidates(self.index, rows[rows >= 0]))
        return Feedback(self.query, chances)

    @cached_property
    def _exclusions(self) -> Exclusions:
        return Exclusions(self.index, self.query, [part for sense in self.senses for part in sense])

    def _candidates(self, asked: int, allowed: Mask) -> Rows:
        if _are_few(allowed, asked):
            return np.flatnonzero(allowed)
        if self.query.senses[0][0].role == ANYTHING:
            rows = np.flatnonzero(allowed & ~np.isnan(self.index.prices) if self.index.has_prices else allowed)
            return np.sort(rows[np.argsort(-self.index.log_sales[rows], kind="stable")[: NEAR * asked]])
        found, self.nearest = self.nearest or _find_nearest([self], asked, allowed)[0], None
        for whole, *parts in self.senses:
            literalness = (
                1
                if whole.part.is_search or not whole.part.vector.any()
                else max(it.part.literalness for it in (whole, *parts))
            )
            found.append(whole.literal.best(int(LITERAL * asked * max(literalness, 1 / 3)), allowed))
        found.append(self._exclusions.denying(asked, allowed))
        found += [np.array([row for row in rows if allowed[row]], np.int64) for rows in self._vouched.values()]
        found.append(np.array([it.row for it in self.query.liked if it.row >= 0 and allowed[it.row]], np.int64))
        return distinct(np.concatenate(found, dtype=np.int32))


def search_together(rankers: Sequence[Ranker], count: int, allowed: Mask) -> None:
    """Find, in one batch, the nearest products that each ranker's next `rank(count, allowed)` will need."""
    asked, sharing = max(count, LEAST_ASKED), [it for it in rankers if it.within_price(allowed) is allowed]
    if sharing and not _are_few(allowed, asked):
        for ranker, nearest in zip(sharing, _find_nearest(sharing, asked, allowed, on_gpu=True), strict=True):
            ranker.nearest = nearest


def _as_search(chances: np.ndarray, whole: Evidence, products: Candidates) -> np.ndarray:
    """A search is met by the title with the most of its words. The reranker, fitted to tags, settles close calls."""
    match = LETTER_WEIGHT * whole.literal.score(products.rows) ** 2 + products.titles @ whole.part.vector
    return chance(SEARCH_SLOPE * (match - EVEN_MATCH) + RERANKER_SAY * logit(chances).clip(-8, 5))


def _are_few(allowed: Mask, asked: int) -> bool:
    return int(np.count_nonzero(allowed)) <= max(SCORED_OUTRIGHT, NEAR * asked)


def _find_nearest(rankers: Sequence[Ranker], asked: int, allowed: Mask, on_gpu: bool = False) -> list[list[Rows]]:
    """Search FAISS for all the rankers at once, and return the candidates of each."""
    found: list[list[Rows]] = [[] for _ in rankers]
    for source, count in enumerate((NEAR * asked, OF_A_KIND * asked)):
        probes = [ranker.probes[source] for ranker in rankers]
        results = iter(rankers[0].index.neighbours.search(np.concatenate(probes), count, allowed, on_gpu))
        for own, vectors in zip(found, probes, strict=True):
            own += [next(results) for _ in vectors]
    return found
