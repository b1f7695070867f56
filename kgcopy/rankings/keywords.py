"""The keywords of a product type, and which of its products state each one about themselves."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kgcopy.copywriting.vetted.lists import word_set
from kgcopy.copywriting.vetted.subject import fillable, slots_of
from kgcopy.guard.law import Law
from knowledge.linking.kinds import SHOPPING_KINDS
from knowledge.linking.titles import LinkedTitles
from knowledge.ragged import ranges
from knowledge.text.segmenter import Segmenter
from warehouse.resources import shipped_toml

Rows = NDArray[np.integer]
Mask = NDArray[np.bool_]

MOST_KEYWORDS = 80  # of one product type
LONGEST_KEYWORD = 4  # characters
NAME_LENGTH = 30  # characters; after so many, a space starts the options of one SKU
# How often a word that fills none of the writer's slots must stand right before the product's name: 机械 in 机械键盘.
LEAST_PHRASES, LEAST_PHRASE_SHARE = 4, 0.25
LEAST_BOUND, BOUND_SHARE = 10, 0.7  # how often a word must stand beside one other to be half of a name


@dataclass(frozen=True)
class Keywords:
    words: list[str]  # in the order that they take in a title
    slots: list[str]  # empty for a word that has none
    stated: Mask  # (products, words)


@cache
def rules(name: str) -> list[str]:
    return shipped_toml(__package__, "keywords.toml")[name].split()


class TitleWords:
    """The catalog's titles as numbered words, without the options that follow a product's name."""

    def __init__(self, texts: pa.Array, titles: LinkedTitles, segmenter: Segmenter, law: Law) -> None:
        self._law = law
        encoded = titles.words.flatten().dictionary_encode()
        self.vocabulary, self._codes = encoded.dictionary, encoded.indices.to_numpy()
        self._lengths = pc.utf8_length(self.vocabulary).to_numpy()
        edges = np.append(0, np.cumsum(pc.list_value_length(titles.words).to_numpy()))
        offsets = np.append(0, np.cumsum(self._lengths[self._codes]))
        self._firsts = edges[:-1]
        self._counts = np.minimum(np.searchsorted(offsets, offsets[self._firsts] + _name_lengths(texts)), edges[1:])
        self._counts -= self._firsts
        self._mentions = titles.links.group_by(["mention", "kind"]).aggregate([])
        self.is_product = self._linked_as(["product"]) & ~self.among(
            shipped_toml("knowledge.products", "product_types.toml")["not_products"].split()
        )
        self._is_linked = self._linked_as(list(SHOPPING_KINDS))
        self._is_quality = self._linked_as(rules("kinds"))
        self._is_aside = self.among(shipped_toml("knowledge.products", "product_types.toml")["asides"].split())
        self._is_thing = self._linked_as(["product", "part"])
        things = np.flatnonzero(self._is_thing)
        self._is_thing[things] = [not slots_of(word) for word in self.vocabulary.take(things).to_pylist()]
        self.is_brand, self._is_shade = self._linked_as(["brand"]), self.among(rules("shades"))
        self._is_coined = np.asarray(pc.utf8_is_alpha(self.vocabulary)) & ~self._is_linked
        coined = np.flatnonzero(self._is_coined)
        self._is_coined[coined] = [not segmenter.is_everyday(word) for word in self.vocabulary.take(coined).to_pylist()]
        self._heads = pc.utf8_slice_codeunits(self.vocabulary, -1).to_numpy(zero_copy_only=False).astype("U1")

    def of(self, rows: Rows) -> tuple[Rows, NDArray[np.int32]]:
        """Return the words of these titles end to end: each one's place among `rows`, and its number."""
        counts = self._counts[rows]
        return np.repeat(np.arange(len(rows)), counts), self._codes[ranges(self._firsts[rows], counts)]

    def brands(self, rows: Rows, only_leading: bool) -> NDArray[np.int32]:
        """Return each title's brand, or -1: the first known one, or else an opening word that is no ordinary one."""
        title, word = self.of(rows)
        opens = np.diff(title, prepend=-1) > 0
        brands = np.full(len(rows), -1, np.int32)
        for is_brand in (opens & self._is_coined[word], self.is_brand[word] & (opens | (not only_leading))):
            named, first = np.unique(title[is_brand], return_index=True)
            brands[named] = word[is_brand][first]
        return brands

    def names_in_most(self, rows: Rows, only_leading: bool) -> set[str]:
        """Return the brands and product lines that over half of these titles have.

        A line's name is a coined word that keeps to one brand, which sellers may spell in two ways.
        """
        title, word = self.of(rows)
        is_name = (self.is_brand[word] | self._is_coined[word]) & ~self.is_product[word] & (self._lengths[word] > 1)
        word, title = np.divmod(np.unique(word[is_name].astype(np.int64) * len(rows) + title[is_name]), len(rows))
        met, counts = np.unique(word, return_counts=True)
        brands, common = self.brands(rows, only_leading)[title], met[2 * counts > len(rows)].tolist()
        names = (name for name in common if 1 <= len(np.unique(brands[(word == name) & (brands >= 0)])) <= 2)
        return {self.vocabulary[name].as_py() for name in names}

    def common(self, least: float) -> set[str]:
        """Return the words that occur at least so many times."""
        return set(
            self.vocabulary.filter(np.bincount(self._codes, minlength=len(self.vocabulary)) >= least).to_pylist()
        )

    def have(self, rows: Rows, is_wanted: Mask) -> Mask:
        """Mark the titles that have any of the marked words."""
        title, word = self.of(rows)
        return np.bincount(title[is_wanted[word]], minlength=len(rows)) > 0

    def keywords(self, rows: Rows, name: str, domain: str, least: int) -> Keywords:
        """Return the commonest words that at least `least` of these products, all of one type, state."""
        title, word = self.of(rows)
        goes_on, is_own = np.diff(title, append=-1) == 0, self._are_own(title, word, name)
        met, column = np.unique(word, return_inverse=True)
        texts = self.vocabulary.take(met).to_pylist()
        counts = np.bincount(column[is_own], minlength=len(met))
        leads_name = goes_on & np.roll(column == (texts.index(name) if name in texts else -1), -1)
        phrases = np.bincount(column[leads_name], minlength=len(met))
        is_phrase = self._is_quality[met] & (phrases >= np.maximum(LEAST_PHRASES, LEAST_PHRASE_SHARE * counts))

        order, found = [*rules("slots"), ""], []
        taken = {"audience"}.intersection(slots_of(name[:2]))  # 儿童玩具 says whom it is for
        for at in np.flatnonzero(counts >= least).tolist():
            text = texts[at]
            slots = [slot for slot in fillable(text, domain) if slot in order] + [""] * bool(is_phrase[at])
            if (
                slots
                and slots[0] not in taken
                and self._may_qualify(text, name)
                and not self._is_bound(title, word, met[at], domain)
            ):
                found.append((order.index(slots[0]), text, at))
        found = sorted(sorted(found, key=lambda it: (-counts[it[2]], it[1]))[:MOST_KEYWORDS])
        places = np.full(len(met), len(found))
        places[[at for *_, at in found]] = np.arange(len(found))
        stated = np.zeros((len(rows), len(found) + 1), bool)
        stated[title[is_own], places[column[is_own]]] = True
        return Keywords([text for _, text, _ in found], [order[slot] for slot, *_ in found], stated[:, :-1])

    def _are_own(self, title: Rows, word: NDArray[np.int32], name: str) -> Mask:
        """The 真皮 of 真皮表带 describes another thing, that of 送真皮… a gift, and 双门 beside 四门 a choice."""
        goes_on, following = np.diff(title, append=-1) == 0, np.roll(word, -1)
        is_elsewhere = goes_on & self._is_thing[following] & (self._heads[following] != name[-1])
        is_elsewhere |= goes_on & self._is_shade[following]
        is_own = ~is_elsewhere & ~np.roll(goes_on & self._is_aside[word], 1)
        heads = np.where(self._lengths[word] > 1, self._heads[word], "")
        for ending in rules("one_of_endings"):
            cells = np.flatnonzero(heads == ending)
            differs = (np.diff(title[cells]) == 0) & (np.diff(word[cells]) != 0)
            is_own[cells[np.isin(title[cells], title[cells[1:][differs]])]] = False
        return is_own

    def _is_bound(self, title: Rows, word: NDArray[np.int32], keyword: int, domain: str) -> bool:
        """It is nearly always half of one longer name: 旋转 of 旋转平台, 重工 of 三菱重工."""
        cells = np.flatnonzero(word == keyword)
        if len(cells) < LEAST_BOUND:
            return False
        for beside in (cells - 1, (cells + 1) % len(word)):
            met, counts = np.unique(word[beside[title[beside] == title[cells]]], return_counts=True)
            for other in met[counts >= BOUND_SHARE * len(cells)].tolist():
                is_free = self._lengths[other] < 2 or self._is_quality[other] or self.is_product[other]
                if not is_free and not fillable(self.vocabulary[other].as_py(), domain):
                    return True
        return False

    def _may_qualify(self, word: str, name: str) -> bool:
        is_empty = word in rules("empty") or word in word_set("on_request")
        is_sized = 1 < len(word) <= LONGEST_KEYWORD
        return is_sized and not is_empty and set(word).isdisjoint(name) and not self._law.breach(word + name)

    def _linked_as(self, kinds: list[str]) -> Mask:
        mentions = self._mentions.filter(pc.field("kind").isin(kinds))["mention"]
        return pc.is_in(self.vocabulary, mentions).to_numpy(zero_copy_only=False)

    def matching(self, pattern: str) -> Mask:
        return np.asarray(pc.match_substring_regex(self.vocabulary, pattern))

    def among(self, words: list[str]) -> Mask:
        return pc.is_in(self.vocabulary, pa.array(words)).to_numpy(zero_copy_only=False)


def _name_lengths(texts: pa.Array) -> NDArray[np.int32]:
    """Count each title's characters, spaces apart, up to its options."""
    opening = pc.replace_substring(pc.utf8_slice_codeunits(texts, 0, NAME_LENGTH), " ", "")
    rest = pc.list_element(pc.split_pattern(pc.utf8_slice_codeunits(texts, NAME_LENGTH), " ", max_splits=1), 0)
    return pc.add(pc.utf8_length(opening), pc.utf8_length(rest)).to_numpy()
