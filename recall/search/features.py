"""The evidence that a product meets one part of a tag, as numbers for the reranker."""

from collections import Counter
from functools import cached_property

import numpy as np

from knowledge.linking.kinds import NEED_KINDS
from knowledge.vectors.word_vectors import Matrix, unit
from recall.index.arrays import Rows
from recall.index.index import Index
from recall.search.concepts import GOODS, NEED, Concepts
from recall.search.literal import LiteralMatch
from recall.search.query import KIND, MOST_PARTS, ROLES, Part
from recall.search.reranker import chance, log_odds
from recall.search.wording import LONGEST_NAME
from recall.shelves.restrictions import Trait, barred_traits

OF_PAIR = (
    # The title's cosine with the part, with the whole tag, and with the sum of each group of items: those that the
    # part lists, those whose uses name it, and those that the nearest needs list.
    "title",
    "whole",
    "listed_sum",
    "related_sum",
    "nearby_sum",
    "type",  # the product type's cosine with the part
    "type_sum",  # and with the sum of the goods
    "listed_type",  # its greatest cosine with the goods of each group
    "related_type",
    "nearby_type",
    "is_listed",  # whether it is one of the listed goods
    "listed_types",  # and how many of them it is near
    "listed_title",  # the title's greatest cosine with a listed item
    "listed_both",
    "listed_kind",  # the share of each group that is of the product's kind
    "related_kind",
    "nearby_kind",
    "letter",  # BM25
    "held",  # the share of the part's grams that the title holds
    "spelt",  # whether it holds them all
    "is_type",  # whether the type ends with the part
    "barred",  # whether the product is for another audience or season
    "asked",  # or expressly for this one
    "for_children",
    "for_pets",
    "children",  # these two, times how near the part is to that audience
    "pets",
    "gender",
    "is_sold",  # whether it is goods at all
    "confidence",  # in the type
)
OF_PART = (
    *(f"is_{name}" for name in (*ROLES, *NEED_KINDS)),
    "sureness",
    "literalness",
    "length",
    "cohesion",  # how alike the listed goods are
    "reach",  # how near it is to goods in general, which differs between encoders too
    "is_alone",
    "is_last",
    "parts",
    "beside_goods",
    "centrality",  # the cosine with the whole tag
    "overlap",  # and with the nearest other part
)
FEATURES = OF_PAIR + OF_PART
_LISTED_KIND, _LISTED_TYPE, _IS_TYPE = map(FEATURES.index, ("listed_kind", "listed_type", "is_type"))
FOREIGN = 0.8  # what is left of the chance of goods of another kind
NEAR_TYPE, OF_THE_LIST, SAME_TYPE = 0.4, 0.85, 0.97  # cosines of a type with some goods
AUDIENCES = ("儿童", "养宠", "男士", "女士")
AUDIENCE_TRAITS = np.array([[Trait.CHILD], [Trait.PET], [Trait.MEN], [Trait.WOMEN]], np.uint32)
OPPOSITES = [(Trait.MEN, Trait.WOMEN), (Trait.SUMMER, Trait.WINTER)]


class Candidates:
    """What is read of some products, once for all the parts of a tag."""

    def __init__(self, index: Index, rows: Rows) -> None:
        self.rows, self.types, self.kinds = rows, index.types.take(rows), index.kinds.take(rows)
        self.titles = index.neighbours.vectors(rows)
        # Many products share a type, so what depends on the type alone is worked out once for each.
        types, self.type_of = np.unique(self.types, return_inverse=True)
        self.type_vectors, self.type_names = index.type_vectors(types), index.type_names.take(types)
        self.traits, self.is_goods = index.traits.take(rows), index.is_goods.take(rows)
        self.confidences = index.confidences.take(rows) * (self.types >= 0)
        self.for_children, self.for_pets, for_men, for_women = self.traits & AUDIENCE_TRAITS != 0
        self.gender = for_men.astype(np.float32) - for_women


class Evidence:
    """One part of a tag, ready to be held against products."""

    def __init__(self, index: Index, concepts: Concepts, part: Part, sense: list[Part]) -> None:
        self._index, self.part, self._count = index, part, len(part.listed)
        middle = self._count + len(part.related)
        self._groups = slice(self._count), slice(self._count, middle), slice(middle, None)
        self.phrases, self._heads, kinds = concepts.items([*part.listed, *part.related, *part.nearby])
        self.kinds = index.kind_codes(tuple(concepts.kind_names))[kinds]
        self._kind_shares = np.array([_shares(index, self.kinds[group]) for group in self._groups], np.float32)
        if part.kinds:
            self._kind_shares[0] = _shares(index, index.kind_codes(tuple(part.kinds))[:-1], 1)
        sums = unit(
            np.array([*(self.phrases[group].sum(axis=0) for group in self._groups), self._heads[:middle].sum(axis=0)])
        )
        self._for_titles = np.vstack([part.vector, sense[0].vector, sums[:-1], self.phrases[: self._count]])
        self._for_types = np.vstack([part.vector, sums[-1], self._heads])
        self._barred = barred_traits(part.text) | barred_traits(
            part.source if part.source and part.sureness == 1 else ""
        )
        self._asked = sum(b for pair in OPPOSITES for a, b in (pair, pair[::-1]) if self._barred & a)
        self._near = concepts.vectors(AUDIENCES) @ part.vector
        self._of_part = self._describe(sense, concepts)
        names_goods = any(other.role in (GOODS, KIND) for other in sense)
        self._is_exhaustive = part.role == NEED and part.sureness == 1 and not names_goods

    def _describe(self, sense: list[Part], concepts: Concepts) -> np.ndarray:
        """Return the features `OF_PART`, which no product changes."""
        part, others = self.part, [other for other in sense[1:] if other is not self.part]
        return np.array(
            [
                *(part.role == role for role in ROLES),
                *(part.need_kind == kind for kind in NEED_KINDS),
                part.sureness,
                part.literalness,
                min(len(part.text) / LONGEST_NAME, 1),
                np.linalg.norm(self._heads[: self._count].sum(axis=0)) / max(self._count, 1),
                concepts.reach(part.vector),
                len(sense) == 1,
                part is sense[-1],
                min(len(sense) / MOST_PARTS, 1),
                any(other.role in (GOODS, KIND) for other in others),
                part.vector @ sense[0].vector * (len(sense) > 1),
                max((part.vector @ other.vector for other in others), default=0),
            ]
        )

    @cached_property
    def literal(self) -> LiteralMatch:
        return LiteralMatch(self._index, self.part.words)

    def goods_by_kind(self, most: int) -> list[Matrix]:
        """Return a vector for each of the commonest kinds among the listed goods."""
        kinds = self.kinds[: self._count]
        return [
            unit(self.phrases[: self._count][kinds == kind].sum(axis=0))
            for kind, _ in Counter(kinds.tolist()).most_common(most)
        ]

    def features(self, products: Candidates) -> Matrix:
        """Return (features, products), in the order of `FEATURES`."""
        rows, type_of, held = products.rows, products.type_of, self.literal.held(products.rows)
        of_titles, of_items = np.split(self._for_titles @ products.titles.T, [len(self._for_titles) - self._count])
        of_types, of_heads = np.split(self._for_types @ products.type_vectors.T, [2])
        nearest = [of_heads[group].max(axis=0, initial=0) for group in self._groups]
        listed = np.maximum(of_heads[: self._count], 0)  # (listed items, types)
        near = np.log1p(np.maximum(listed - NEAR_TYPE, 0).sum(axis=0))
        of_pair = (
            *of_titles,
            *np.array([*of_types, *nearest, nearest[0] > SAME_TYPE, near]).take(type_of, axis=1),
            of_items.max(axis=0, initial=0),
            (listed.take(type_of, axis=1) * of_items).max(axis=0, initial=0),
            *self._kind_shares.take(products.kinds, axis=1),
            held * self.literal.length_factors(rows),
            held,
            held > 0.999,
            np.strings.endswith(products.type_names, self.part.text).take(type_of),
            products.traits & self._barred != 0,
            products.traits & self._asked != 0,
            products.for_children,
            products.for_pets,
            products.for_children * self._near[0],
            products.for_pets * self._near[1],
            products.gender * (self._near[2] - self._near[3]),
            products.is_goods,
            products.confidences,
        )
        found = np.empty((len(FEATURES), len(rows)), np.float32)
        found[: len(OF_PAIR)], found[len(OF_PAIR) :] = of_pair, self._of_part[:, None]
        return found

    def chances(self, products: Candidates) -> np.ndarray:
        """Return the chance that each product meets the part.

        Labels hold few cases of the right word on the wrong goods (油皮 on kumquats), yet a large catalog has some for
        every need. So goods of a kind that the need does not list are never sure.
        """
        features = self.features(products)
        chances = chance(log_odds(features).astype(float))
        if self._is_exhaustive:
            is_listed = (features[_LISTED_KIND] > 0) | (features[_LISTED_TYPE] > OF_THE_LIST)
            is_listed &= features[_IS_TYPE] == 0  # a type that is the need's own name was misread: 乐高年夜饭
            chances *= np.where(is_listed, 1, FOREIGN)
        return chances


def _shares(index: Index, kinds: Rows, whole: int | None = None) -> np.ndarray:
    """Return the root of each kind's share among these. The last place is for products of no known kind."""
    counts = np.bincount(kinds[kinds >= 0], minlength=len(index.kind_names) + 1)
    return np.sqrt(counts / (whole or max(len(kinds), 1)))
