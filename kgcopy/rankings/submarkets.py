"""From a catalog to its sub-markets, each with its best products in order."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from math import isqrt, log

import numpy as np
import pyarrow as pa

from kgcopy.guard.law import Law
from kgcopy.market.stocking import MOST
from kgcopy.rankings.arranging import arranged
from kgcopy.rankings.clustering import Cluster, find_clusters
from kgcopy.rankings.keywords import Keywords, TitleFacts
from kgcopy.rankings.reasons import Reasons
from kgcopy.rankings.request import LIST_LENGTH, LONGEST_LIST, STORED_LENGTH
from kgcopy.rankings.sorting import ProductType, Sorter
from knowledge.products.reader import ProductReader
from knowledge.vectors.word_vectors import unit
from recall.index.arrays import Rows, codes_of
from recall.index.index import Index
from recall.search.ranking import Ranking
from recall.search.recaller import Recaller, traits_barred_by
from recall.shelves.shelves import earlier_alike
from warehouse.progress import progress

MOST_OF_A_TYPE = 60  # sub-markets
PER_TENFOLD = 0.2  # what ten times the usual sales adds to a product's fit
PER_DOUBT = 0.3  # what a product would lose of its fit if the reader had no confidence in its type
PER_KEYWORD = 1.5  # in the order of lists, a keyword is worth as much as e^1.5 times the products
HOUSE_BRAND = 0.01  # of the catalog, for a brand that may fill a list
PRIOR_PRODUCTS = 3  # a type's usual sales lean to the catalog's, as if it had so many more products with those


@dataclass(frozen=True)
class SubMarket:
    product_type: str
    keywords: list[str]
    members: Rows  # the products that its title is true of
    best: Ranking


def find_submarkets(
    recaller: Recaller, readings: pa.Table, reader: ProductReader, products: Rows, law: Law, least: int
) -> tuple[list[SubMarket], Reasons]:
    """Return the sub-markets that can show `least` products, in the order to show them.

    With them comes the reason of each row that is of no type that may be ranked.
    """
    index, encoder = recaller.index, recaller.reader.encoder
    facts = TitleFacts(readings, reader.names, law)
    sold = np.log10(1 + np.maximum(index.products["sales"].to_numpy().astype(float), 0))
    usual = float(np.nanmedian(sold)) if np.isfinite(sold).any() else 0.0
    smallest = max(least, round(len(index) ** 0.25 / 2))  # five products are a market in a small shop alone
    brands, _ = codes_of(readings["brand"])
    is_house_brand = np.bincount(brands + 1)[1:] >= HOUSE_BRAND * len(index)
    found, sorter = list[SubMarket](), Sorter(index, readings, reader, smallest)
    with progress("Finding sub-markets", unit="product types") as bar:
        for kind in sorter.sure_types(products):
            keywords = facts.keywords(kind.rows, kind.name, kind.kind, smallest)
            most = min(isqrt(len(kind.rows)), MOST_OF_A_TYPE)
            vectors = index.neighbours.vectors(kind.rows)
            clusters = find_clusters(keywords, encoder.encode(keywords.words), vectors, smallest, most)
            fits = vectors @ unit(vectors.sum(axis=0)) - PER_DOUBT * (1 - kind.confidence)
            scores = fits + PER_TENFOLD * _above_usual(sold[kind.rows], usual)
            ranked = partial(_ranked, index, brands, kind, keywords, scores.astype(np.float32))
            markets = _distinct(map(ranked, clusters), least)
            if kind.is_plain and (not markets or _rescues(ranked(()), markets, kind.rows, sold)):
                markets = _beside(ranked(()), markets, least)
            found += (it for it in markets if _is_varied(brands[it.best.rows[:LIST_LENGTH]], is_house_brand))
            bar.update()
    return _in_order(found), sorter.reasons


def _rescues(whole: SubMarket, parts: list[SubMarket], rows: Rows, sold: np.ndarray) -> bool:
    """The whole type's list holds one of its best sellers that no narrower list does."""
    known = rows[sold[rows] > 0]
    leaders = known[np.argsort(-sold[known], kind="stable")[: min(LONGEST_LIST, -(-len(known) // 2))]]
    held = np.intersect1d(leaders, whole.best.rows)
    return bool(set(held.tolist()).difference(*(part.best.rows.tolist() for part in parts)))


def _beside(whole: SubMarket, parts: list[SubMarket], least: int) -> list[SubMarket]:
    """A list that adds one keyword to the type's and repeats it gives way. Better described ones stay."""
    slight = [part for part in parts if len(part.keywords) == 1]
    return [*_distinct([whole, *slight], least), *(part for part in parts if len(part.keywords) > 1)]


def _is_varied(brands: np.ndarray, is_house_brand: np.ndarray) -> bool:
    """A brand on over half the places may be one article from many resellers, unless the shop is full of it."""
    met, counts = np.unique(brands[brands >= 0], return_counts=True)
    return bool(is_house_brand[met[2 * counts > len(brands)]].all())


def _above_usual(sold: np.ndarray, usual: float) -> np.ndarray:
    """Unknown sales count as the usual ones of the type, so they neither gain nor lose."""
    known = sold[np.isfinite(sold)]
    return np.nan_to_num(sold - np.median(np.append(known, [usual] * PRIOR_PRODUCTS)))


def _ranked(
    index: Index, brands: np.ndarray, kind: ProductType, keywords: Keywords, scores: np.ndarray, cluster: Cluster
) -> SubMarket:
    words = [keywords.words[column] for column in cluster]
    is_barred = index.traits[kind.rows] & traits_barred_by(["".join([*words, kind.name])]) != 0
    members = np.flatnonzero(keywords.stated[:, cluster].all(axis=1) & ~is_barred)
    rows = kind.rows[members]
    best = arranged(index, Ranking(rows, scores[members]), np.stack([index.shops[rows], brands[rows]]))
    return SubMarket(kind.name, words, rows, best)


def _distinct(markets: Iterable[SubMarket], least: int) -> list[SubMarket]:
    """Keep those that are long enough and, at the usual lengths, share at most half with any earlier one."""
    kept: list[SubMarket] = []
    shown: list[list[set[int]]] = []
    for market in markets:
        rows = market.best.rows.tolist()
        heads = [set(rows[:length]) for length in (LIST_LENGTH, STORED_LENGTH)]
        pairs = (pair for earlier in shown for pair in zip(heads, earlier, strict=True))
        if len(rows) >= least and all(len(one & other) <= MOST * min(len(one), len(other)) for one, other in pairs):
            kept.append(market)
            shown.append(heads)
    return kept


def _in_order(markets: list[SubMarket]) -> list[SubMarket]:
    """Large and well described ones come first, but each type's later ones wait, so that the first page is varied."""
    waits = earlier_alike(np.unique([market.product_type for market in markets], return_inverse=True)[1])
    weights = np.array([log(len(market.members)) + PER_KEYWORD * len(market.keywords) for market in markets]) - waits
    return [markets[at] for at in np.argsort(-weights, kind="stable")]
