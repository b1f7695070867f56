"""The goods that titles name, and what that says against a product's being of a type."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from kgcopy.copywriting.vetted.identity import kind_by_ending
from kgcopy.copywriting.vetted.lists import word_set
from kgcopy.rankings.keywords import Mask, Rows, TitleWords, rules
from knowledge.vectors.encoder import Encoder
from knowledge.vectors.word_vectors import Matrix, unit
from warehouse.resources import shipped_toml

FOR_HOSTS = ("cases", "gadgets")  # domains whose titles name the device that they fit
LEAD = 0.05  # the cosine by which a product may be nearer to other goods that its title names
TRAIL = 0.15  # and by which it must be nearer to its own name than to unlike goods that end its title
TWIN_NAMES = 0.7  # the cosine of two names that may be for the same goods
AKIN = 0.45  # of two names for much the same goods
UNLIKE = 0.35  # and of two names for quite different goods
SOLD_IN_SETS = 0.85  # of the titles of goods that are seldom sold singly


class Goods(NamedTuple):
    name: str
    meaning: Matrix
    domain: str


def listed_domain(name: str) -> str:
    """Return the domain that the writer's list of goods gives a name, if any."""
    return (kind_by_ending(name) or [""])[0]


class Mentions:
    def __init__(self, words: TitleWords, encoder: Encoder) -> None:
        lists = {
            name: listed.split() for name, listed in shipped_toml("knowledge.products", "product_types.toml").items()
        }
        self._words, self._places = words, np.where(words.is_product, np.cumsum(words.is_product) - 1, -1)
        names = words.vocabulary.filter(words.is_product).to_pylist()
        self.names, self._meanings = set(names), unit(encoder.encode(names))
        self._is_host = np.isin(names, list(word_set("hosts")))
        self._domains = np.array([listed_domain(name) for name in names], str)
        self._heads = np.array([name[-1] for name in names], str)
        self._is_set, self._is_spare = (words.matching(f"({'|'.join(rules(it))})$") for it in ("set_endings", "spares"))
        self._is_pieces = words.matching("件套$")
        self._is_particular = words.is_product & ~words.among(lists["generic"]) & ~words.is_brand  # 小米 makes phones
        self._is_plus, self._is_grade = words.among(["+"]), words.matching(r"^(spf\d*|pa|\+)$")
        self._is_suffix = words.among(lists["heads"] + rules("suffixes"))
        self._is_aside, self._is_purpose = words.among(lists["asides"]), words.among(lists["purposes"])

    def only_describes(self, rows: Rows, goods: Goods) -> bool:
        """Most of these titles end on quite different goods of one domain: a dress shop's 衬衫 are 衬衫…连衣裙."""
        last = self.last_goods(rows, goods.name)
        domains = self._domains[self._places[last[self._are_unlike(last, goods)]]]
        return np.unique(domains[domains != ""], return_counts=True)[1].max(initial=0) > len(rows) / 2

    def last_goods(self, rows: Rows, name: str) -> Rows:
        """Return the last word for goods in each title, or -1 where that is `name` or its head: 裙 for 连衣裙."""
        title, word = self._words.of(rows)
        texts, is_goods = self._words.vocabulary.take(word), self._are_sold(title, word)
        is_name = np.asarray(pc.ends_with(texts, name)) | (~is_goods & np.asarray(pc.ends_with(texts, name[-1])))
        cells = np.flatnonzero(is_name | is_goods)
        cells = cells[np.diff(title[cells], append=-1) != 0]
        last = np.full(len(rows), -1)
        last[title[cells]] = np.where(is_name[cells], -1, word[cells])
        return last

    def end_on_unlike(self, last: Rows, vectors: Matrix, goods: Goods) -> Mask:
        """Mark the titles whose last goods are quite different, and more than a part or a flavour (猫粮…三文鱼)."""
        is_unlike = self._are_unlike(last, goods)
        is_unlike[is_unlike] = self._leads(self._places[last[is_unlike]], vectors[is_unlike], goods) > -TRAIL
        return is_unlike

    def offer(self, rows: Rows, name: str) -> Mask:
        """Mark the titles that have the name, and not as a gift or as what the product is for."""
        title, word = self._words.of(rows)
        is_name = np.asarray(pc.ends_with(self._words.vocabulary.take(word), name))
        is_aside = _follow(title, self._is_aside[word]) | _precede(title, self._is_purpose[word])
        return _count(rows, title[is_name & ~is_aside]) > 0

    def are_spares(self, rows: Rows) -> Mask:
        title, word = self._words.of(rows)
        return _count(rows, title[self._is_spare[word] & ~_follow(title, self._is_aside[word])]) > 0

    def say_set(self, rows: Rows) -> Mask:
        title, word = self._words.of(rows)
        return _count(rows, title[self._is_set[word] & ~_follow(title, self._is_aside[word])]) > 0

    def in_sets(self, rows: Rows, goods: Goods) -> Mask:
        """Mark the sets and bundles with other goods. A pack of 15 面膜 is 面膜, but a 衬衫套装 has a skirt as well."""
        if goods.name.endswith(tuple(rules("set_endings"))):
            return np.zeros(len(rows), bool)
        title, word = self._words.of(rows)
        is_name = np.asarray(pc.ends_with(self._words.vocabulary.take(word), goods.name))
        cells = np.flatnonzero(self._are_sold(title, word) & ~self._is_set[word] & ~is_name)
        is_mixed = _count(rows, title[cells]) >= np.maximum(_count(rows, title[is_name]), 1)
        joined = cells[self._heads[self._places[word[cells]]] != goods.name[-1]]
        is_plus = self._is_plus[word] & ~_follow(title, self._is_grade[word])
        has_plus, has_pieces = (_count(rows, title[marked]) > 0 for marked in (is_plus, self._is_pieces[word]))
        is_bundle = has_plus & (_count(rows, title[joined]) > 0)
        is_set = self.say_set(rows)
        has_unnamed = goods.domain in rules("outfits") and is_set.mean() < SOLD_IN_SETS
        return is_bundle | (is_set & (is_mixed | has_plus | has_pieces | has_unnamed))

    def read(self, rows: Rows, vectors: Matrix, goods: Goods) -> tuple[Mask, np.ndarray]:
        """Return whether each title sells what the name says, and how many unlike goods it names.

        鸡蛋干 does not sell 鸡蛋, nor does 皮带手表 sell a 皮带: it lies nearer to another of the goods that it names.
        """
        (title, word), (name, meaning, domain) = self._words.of(rows), goods
        met, column = np.unique(word, return_inverse=True)
        texts = self._words.vocabulary.take(met)
        opens, ends = (np.asarray(test(texts, name))[column] for test in (pc.starts_with, pc.ends_with))
        cells = np.flatnonzero(self._are_sold(title, word) & ~ends)
        others, of_others = self._places[word[cells]], title[cells]
        likeness, is_host = (self._meanings @ meaning)[others], self._is_host[others]
        is_foreign = np.where(is_host, domain not in FOR_HOSTS, self._domains[others] != domain)
        is_rival = is_foreign & (likeness < TWIN_NAMES) & (self._heads[others] != name[-1])
        leads = self._leads(others[is_rival], vectors[of_others[is_rival]], goods)

        continues = self._is_suffix[word] & ~(self._is_aside[word] & _precede(title, np.ones(len(word), bool)))
        continues[cells] |= (likeness < AKIN) & (self._heads[others] != name[-1]) & ~is_host
        is_longer = (opens & ~ends) | (ends & _precede(title, continues))
        is_named = _count(rows, title[is_longer]) <= _count(rows, title[ends]) / 2
        is_named &= _count(rows, of_others[is_rival][leads > LEAD]) == 0
        return is_named, _count(rows, of_others[(likeness < AKIN) & ~is_host])

    def _are_sold(self, title: Rows, word: Rows) -> Mask:
        """Mark the words that name goods, but for such as 女装 and the 腰带 of 送腰带."""
        return self._is_particular[word] & ~_follow(title, self._is_aside[word])

    def _are_unlike(self, word: Rows, goods: Goods) -> Mask:
        """Mark the words for goods that are quite different, and no device that these could be for."""
        is_unlike = word >= 0
        others = self._places[word[is_unlike]]
        is_far = self._meanings[others] @ goods.meaning < UNLIKE
        is_unlike[is_unlike] = is_far & (self._heads[others] != goods.name[-1]) & ~self._is_host[others]
        return is_unlike

    def _leads(self, others: Rows, vectors: Matrix, goods: Goods) -> Matrix:
        """Return by how much each product is nearer to the name of the other goods."""
        return np.einsum("ij,ij->i", self._meanings[others] - goods.meaning, vectors)


def _follow(title: Rows, is_marked: Mask) -> Mask:
    return np.roll(is_marked, 1) & (np.diff(title, prepend=-1) == 0)


def _precede(title: Rows, is_marked: Mask) -> Mask:
    return np.roll(is_marked, -1) & (np.diff(title, append=-1) == 0)


def _count(rows: Rows, titles: Rows) -> np.ndarray:
    return np.bincount(titles, minlength=len(rows))
