"""What tuning learns from: a few words, and the product or the word that they should find."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, vstack

from knowledge.linking.kinds import NEED_KINDS
from knowledge.linking.titles import LinkedTitles
from knowledge.text.segmenter import Segmenter
from knowledge.vectors.bags import bags, singletons, vocabulary_of
from knowledge.vectors.terms import TYPE_WEIGHT, description_words, find_terms

Lesson = tuple[csr_array, csr_array]  # questions and their answers, a row each, over the vocabulary

TERM_DROPOUT = 0.1
CLOZE_HINTS = 0.2  # how often a word asked about stays in its title, so that a word also finds itself
TYPE_BALANCE = 0.5  # 0 draws titles evenly; 1 draws product types evenly
RARE_WORD_BIAS = 0.3
NEED_BIAS = 4.0  # a scene, an audience, a style or a benefit is asked about this much more often
ATTRIBUTE_BIAS = 0.5  # in a need's description, against a product type
PASSING_MENTION = 0.05  # the chance of a title that has a word, against one whose product type it is


@dataclass(frozen=True)
class Curriculum:
    """How many lessons of each kind make a batch."""

    copies: int = 320
    titles: int = 192
    definitions: int = 512
    needs: int = 128


class Lessons:
    """`titles` begins with the titles of the `copies`, in order, and goes on with the catalog's."""

    def __init__(
        self, titles: LinkedTitles, copies: pa.ListArray, entities: pa.Table, segmenter: Segmenter, seed: int
    ) -> None:
        self._random = np.random.default_rng(seed)
        is_linked = pc.is_in(entities["id"], pc.unique(titles.links["entity_id"]))
        entities = entities.filter(pc.or_(is_linked, entities["builtin"])).combine_chunks()
        aliases = entities["aliases"].combine_chunks()
        names = segmenter.cut_all([*entities["name"].to_pylist(), *aliases.flatten().to_pylist()])
        owners = np.concatenate([np.arange(len(entities)), pc.list_parent_indices(aliases).to_numpy()])
        descriptions = description_words(entities, segmenter)
        terms = find_terms(titles, entities, segmenter)
        self.vocabulary = vocabulary_of(singletons(terms.words), copies, names, descriptions)

        self._titles, self._term_weights = terms.of_title, terms.word_weights(self.vocabulary)
        self._term_words = bags(singletons(terms.words), self.vocabulary)
        self._copies, self._names = bags(copies, self.vocabulary), bags(names, self.vocabulary)
        self._descriptions = bags(descriptions, self.vocabulary)[owners]
        in_titles = self._titles @ self._term_words
        self.title_counts, self.copy_counts = _holders(in_titles), _holders(self._copies)
        self.is_defined = _holders(self._names) + _holders(self._descriptions) > 0

        # Which words to ask about.
        kinds = entities["kind"].take(owners)
        is_need, is_product = (pc.is_in(kinds, pa.array(wanted)).to_numpy() for wanted in (NEED_KINDS, ["product"]))
        is_one_word = np.diff(self._names.indptr) == 1
        names_need, names_product, names_any = (
            _holders(self._names[np.flatnonzero(is_one_word & wanted)]) > 0 for wanted in (is_need, is_product, True)
        )
        self._interest = np.maximum(self.title_counts + self.copy_counts, 20) ** -RARE_WORD_BIAS
        self._interest[names_need] *= NEED_BIAS

        # Which titles to draw, overall and among those with a given word, so that no product type floods the lessons.
        type_codes = pc.dictionary_encode(titles.types.fill_null("")).indices.to_numpy()
        chances = np.maximum(np.bincount(type_codes)[type_codes], 5) ** -TYPE_BALANCE
        self._title_odds, self._copy_odds = np.cumsum(chances), np.cumsum(chances[: len(copies)])
        self._titles_of_word = csr_array(in_titles.T)
        is_type = self._titles_of_word.data == TYPE_WEIGHT
        self._holder_odds = np.cumsum(np.where(is_type, 1, PASSING_MENTION) * chances[self._titles_of_word.indices])

        # Which words of a need's description name something that serves it.
        self._serving = np.where(names_product, 1, ATTRIBUTE_BIAS) * names_any * (self.title_counts > 0)
        self._needs = np.flatnonzero(is_need & (self._descriptions @ self._serving > 0))

    def batch(self, curriculum: Curriculum) -> Lesson:
        kinds: list[tuple[Callable[[int], Lesson], int, int]] = [
            (self._from_copies, curriculum.copies, len(self._copy_odds)),
            (self._from_titles, curriculum.titles, len(self._title_odds)),
            (self._from_definitions, curriculum.definitions, self._names.shape[0]),
            (self._from_needs, curriculum.needs, len(self._needs)),
        ]
        # Small material gives fewer lessons, or it would be learned by heart.
        lessons = [draw(min(count, 1 + material // 8)) for draw, count, material in kinds if count and material]
        return vstack([lesson[0] for lesson in lessons]), vstack([lesson[1] for lesson in lessons])

    def _from_copies(self, count: int) -> Lesson:
        """A few words of a copy find its title."""
        rows = self._draw(self._copy_odds, np.zeros(count), self._copy_odds[-1])
        return self._pick(self._copies[rows], 6, self._interest), self._compose(self._titles[rows])

    def _from_titles(self, count: int) -> Lesson:
        """Words taken out of a title find the rest of it: the seller who wrote 通勤 teaches us about the others."""
        titles = self._titles[self._draw(self._title_odds, np.zeros(count), self._title_odds[-1])]
        asked = self._pick(titles, 2, self._term_words @ self._interest)
        return asked @ self._term_words, self._compose(titles - titles * self._thin(asked, CLOZE_HINTS))

    def _from_definitions(self, count: int) -> Lesson:
        """A few words of a description find the entity's name."""
        rows = self._random.integers(self._names.shape[0], size=count)
        return self._pick(self._descriptions[rows], 4, self._interest), self._names[rows]

    def _from_needs(self, count: int) -> Lesson:
        """A need's name finds a title that sells something which its description lists."""
        rows = self._random.choice(self._needs, count)
        words = self._pick(self._descriptions[rows], 1, self._serving).indices
        edges = self._titles_of_word.indptr
        before = np.where(edges[words] > 0, self._holder_odds[edges[words] - 1], 0)
        holders = self._draw(self._holder_odds, before, self._holder_odds[edges[words + 1] - 1])
        return self._names[rows], self._compose(self._titles[self._titles_of_word.indices[holders]])

    def _compose(self, titles: csr_array) -> csr_array:
        return self._thin(titles, TERM_DROPOUT) @ self._term_weights

    def _draw(self, cumulative_odds: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.searchsorted(cumulative_odds[:-1], self._random.uniform(low, high), side="right")

    def _thin(self, matrix: csr_array, dropout: float) -> csr_array:
        return _with_weights(matrix, matrix.data * (self._random.random(matrix.nnz) >= dropout))

    def _pick(self, matrix: csr_array, most: int, odds: np.ndarray) -> csr_array:
        """Keep from 1 to `most` cells of each row, drawn by the `odds` of their columns."""
        rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        order = np.lexsort((-odds[matrix.indices] / self._random.exponential(size=matrix.nnz), rows))
        is_kept = np.empty(matrix.nnz, np.float32)
        is_kept[order] = (
            np.arange(matrix.nnz) - matrix.indptr[rows] <= self._random.integers(most, size=len(matrix.indptr))[rows]
        )
        return _with_weights(matrix, is_kept)


def _with_weights(matrix: csr_array, weights: np.ndarray) -> csr_array:
    weighted = csr_array((weights, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)
    weighted.eliminate_zeros()
    return weighted


def _holders(matrix: csr_array) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])
