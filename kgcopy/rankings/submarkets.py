"""From a catalog to its sub-markets, each with its best products in order."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from math import isqrt, log

import numpy as np

from kgcopy.guard.law import Law
from kgcopy.market.stocking import MOST
from kgcopy.rankings.arranging import MOST_OF_A_SELLER, arranged
from kgcopy.rankings.clustering import Cluster, find_clusters
from kgcopy.rankings.keywords import Keywords, Rows, TitleWords
from kgcopy.rankings.mentions import FOR_HOSTS, listed_domain
from kgcopy.rankings.product_types import ProductType, Sorter, least_fit
from kgcopy.rankings.reasons import Reasons
from kgcopy.rankings.request import LIST_LENGTH, STORED_LENGTH
from knowledge.linking.titles import LinkedTitles
from knowledge.vectors.word_vectors import unit
from recall.index.index import Index
from recall.search.ranking import Ranking
from recall.search.recaller import Recaller, traits_barred_by
from recall.shelves.shelves import earlier_alike
from warehouse.progress import progress

MOST_OF_A_TYPE = 60  # sub-markets
PER_TENFOLD = 0.2  # what ten times the usual sales adds to a product's fit
LEAST_COHESION = 0.85  # the mean cosine of a type's products with their centre
PER_KEYWORD = 1.5  # in the order of lists, a keyword is worth as much as e^1.5 times the products
HOUSE_BRAND = 0.01  # of the catalog's titles, for a name that may fill the lists of a type that mostly has it
PRIOR_PRODUCTS = 3  # a type's usual sales lean to the catalog's, as if it had so many more products with those


@dataclass(frozen=True)
class SubMarket:
    product_type: str
    domain: str
    keywords: list[str]
    members: Rows  # the products that its title is true of
    fitting: Rows  # those of them that are like the rest
    best: Ranking


def find_submarkets(
    recaller: Recaller, titles: LinkedTitles, products: Rows, law: Law, least: int
) -> tuple[list[SubMarket], Reasons]:
    """Return the sub-markets that can show `least` products, in the order to show them.

    With them comes the reason of each row that is of no type that may be ranked.
    """
    index, encoder = recaller.index, recaller.reader.encoder
    words = TitleWords(index.products["title"], titles, recaller.reader.segmenter, law)
    sold = np.log10(1 + np.maximum(index.products["sales"].to_numpy().astype(float), 0))
    usual = float(np.nanmedian(sold)) if np.isfinite(sold).any() else 0.0
    smallest = max(least, round(len(index) ** 0.25 / 2))  # five products are a market in a small shop alone
    common = words.common(HOUSE_BRAND * len(index))
    found, twins, taken = list[SubMarket](), list[str](), set[tuple[str, ...]]()
    sorter = Sorter(index, words, encoder, products, smallest)
    with progress("Finding sub-markets", unit="product types") as bar:
        for kind in sorter.sure_types():
            keywords = words.keywords(kind.rows, kind.name, kind.domain, smallest)
            most = min(isqrt(len(kind.rows)), MOST_OF_A_TYPE)
            clusters = find_clusters(keywords, encoder.encode(keywords.words), kind.vectors, smallest, most)
            merits = PER_TENFOLD * _above_usual(sold[kind.rows], usual)
            ranked = partial(_ranked, index, kind, keywords, merits)
            varied = partial(_varied, words, words.names_in_most(kind.rows, kind.domain in FOR_HOSTS) & common)
            markets = _distinct(map(varied, map(ranked, clusters)), least)
            markets = [market for market in markets if (kind.twin, *market.keywords) not in taken]
            if _is_one_market(kind):
                whole = varied(ranked(()))
                if _rescues(whole, markets, kind.rows, merits) or not (markets or (kind.twin,) in taken):
                    markets = _beside(whole, markets, least)
            taken.update((kind.twin, *market.keywords) for market in markets)
            found += markets
            twins += [kind.twin] * len(markets)
            bar.update()
    return _in_order(found, twins), sorter.reasons


def _rescues(whole: SubMarket, parts: list[SubMarket], rows: Rows, merits: np.ndarray) -> bool:
    """The whole type's list holds one of its best sellers that no narrower list does."""
    leaders = np.argsort(-merits, kind="stable")[:LIST_LENGTH]
    held = np.intersect1d(rows[leaders[merits[leaders] > 0]], whole.best.rows)
    return bool(set(held.tolist()).difference(*(part.best.rows.tolist() for part in parts)))


def _beside(whole: SubMarket, parts: list[SubMarket], least: int) -> list[SubMarket]:
    """A list that adds one keyword to the type's and repeats it gives way. Better described ones stay."""
    slight = [part for part in parts if len(part.keywords) == 1]
    return [*_distinct([whole, *slight], least), *(part for part in parts if len(part.keywords) > 1)]


def _is_one_market(kind: ProductType) -> bool:
    """A type may be a list, unless nothing but a word may hold its products together."""
    is_close = bool(listed_domain(kind.name)) or float(np.mean(kind.vectors @ kind.centre)) >= LEAST_COHESION
    return is_close and kind.is_plain


def _varied(words: TitleWords, usual: set[str], market: SubMarket) -> SubMarket:
    """A name on over half the places may be one article from many resellers, so it keeps only its first few.

    The `usual` names, which most of the type and much of the catalog have, are left alone: a shop may stock one brand.
    """
    best, title = market.best, "".join([*market.keywords, market.product_type])
    while len(best.rows):
        names = words.names_in_most(best.rows[:LIST_LENGTH], market.domain in FOR_HOSTS) - usual
        if not (crowding := [name for name in names if name not in title]):
            break
        has_name = words.have(best.rows, words.among(crowding))
        most = min(MOST_OF_A_SELLER, int(np.count_nonzero(~has_name)))
        best = best[~has_name | (np.cumsum(has_name) <= most)]
    return replace(market, best=best)


def _above_usual(sold: np.ndarray, usual: float) -> np.ndarray:
    """Unknown sales count as the usual ones of the type, so they neither gain nor lose."""
    known = sold[np.isfinite(sold)]
    return np.nan_to_num(sold - np.median(np.append(known, [usual] * PRIOR_PRODUCTS)))


def _ranked(index: Index, kind: ProductType, keywords: Keywords, merits: np.ndarray, cluster: Cluster) -> SubMarket:
    words = [keywords.words[column] for column in cluster]
    is_barred = index.traits[kind.rows] & traits_barred_by(["".join([*words, kind.name])]) != 0
    members = np.flatnonzero(keywords.stated[:, cluster].all(axis=1) & ~is_barred)
    vectors, stating = kind.vectors[members], kind.rows[members]
    fits = vectors @ unit(unit(vectors.sum(axis=0)) + kind.centre) - kind.doubts[members]
    is_fit = fits >= least_fit(fits)
    members, scores = members[is_fit], (fits + merits[members])[is_fit].astype(np.float32)
    rows = kind.rows[members]
    # Where the catalog names no brand, the index has a title's first word, which may be 2017 or 男士.
    stated = np.where(index.products["brand"].take(rows).is_valid(), index.brands[rows], -1)
    sellers = np.stack([index.shops[rows], kind.brands[members], stated])
    best = arranged(index, Ranking(rows, scores), sellers, words)
    return SubMarket(kind.name, kind.domain, words, stating, rows, best)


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


def _in_order(markets: list[SubMarket], types: list[str]) -> list[SubMarket]:
    """Large and well described ones come first, but each type's later ones wait, so that the first page is varied."""
    waits = earlier_alike(np.unique(types, return_inverse=True)[1])
    weights = np.array([log(len(market.fitting)) + PER_KEYWORD * len(market.keywords) for market in markets]) - waits
    return [markets[at] for at in np.argsort(-weights, kind="stable")]
