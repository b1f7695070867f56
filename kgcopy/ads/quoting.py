"""An ad in the title's own words and order, for goods that knowledge cannot name or explain."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from kgcopy.ads.limits import units
from kgcopy.phrasing import forms
from kgcopy.phrasing.naming import STRAY
from kgcopy.phrasing.product import Product
from knowledge.glossary import glossary_entities
from knowledge.products.facts import set_aside
from knowledge.products.names import glossary_segmenter
from knowledge.text.normalizing import normalize

SHORTEST_CLAUSE = 4  # characters

_GAP = re.compile(r"[,;。!|【】\[\]]+|(?<=[一-鿿]) +(?=[一-鿿])")


class Quoter:
    """Cuts a title only between phrases, and never before the goods are named: 手机 in 手机防摔壳 is the host."""

    def __init__(self, product: Product) -> None:
        self._product, self._text = product, product.normalized_title
        words = glossary_segmenter().word_lengths(self._text)
        edges = [0, *accumulate(words)]
        self._words = {start: self._text[start:end] for start, end in pairwise(edges)}
        self._facts = {fact.start: fact.end for fact in product.reading.facts if fact.field == "title"}
        sold = product.reading.product_type
        self._start = self._text.find(sold) if sold else -1
        self._end = self._name_end(self._start + len(sold)) if sold and self._start >= 0 else len(self._text)

    def titles(self) -> Iterator[str]:
        """Yield the phrase that names the goods, with fewer and fewer of its first words."""
        starts = [at for at in self._words if at <= max(self._start, 0) and self._may_open(at)]
        for start in starts:
            words = self._text[start : self._end]
            if not forms.pattern("puffery").search(words) and _is_closed(words) and not re.search("[【】]", words):
                yield self._product.spelt(words, "title")

    def clauses(self) -> list[str]:
        """Return the title's phrases, less gifts and the seller's puffery."""
        text, asides = self._text, set_aside("title", self._text)
        stop = min([len(text), *(start for start, _ in asides if start >= self._end)])
        cuts = [0]
        for at in self._words:
            if self._end <= at <= stop - SHORTEST_CLAUSE and at - cuts[-1] >= SHORTEST_CLAUSE and self._may_part(at):
                cuts.append(at)
        pieces = (text[start:end] for start, end in zip(cuts, [*cuts[1:], stop], strict=True))
        phrases = (forms.pattern("puffery").sub("", it).strip() for piece in pieces for it in _GAP.split(piece))
        return [self._product.spelt(it, "title") for it in dict.fromkeys(phrases) if len(it) > 1 and not it.isdigit()]

    def _name_end(self, end: int) -> int:
        """A name runs on through 碎 in 海苔碎 and 套装, and if the type is in doubt, through other goods."""
        text = self._text
        while word := self._words.get(end):
            if found := forms.pattern("bundle").match(text, end):
                if found[0] in ("搭配", "+"):  # to the goods that come with these
                    goods = (at + len(it) for at, it in self._words.items() if at > end and _is_goods(it))
                    return next(goods, len(text))
                return found.end()
            is_form = len(word) == 1 and any(forms.pattern(it).match(text, end) for it in ("ground", "other_goods"))
            if not (is_form or (_is_goods(word) and not self._product.type)):
                return end
            end += len(word)
        return min(at for at in (*self._words, len(text)) if at >= end)

    def _may_open(self, at: int) -> bool:
        before = self._text[:at]
        if forms.pattern("governing").search(before):
            return False
        is_set_off = not before or before[-1] in " 】" or self._follows_puffery(at)
        is_known = at == self._start or at in self._facts
        return self._words[at][0].isalnum() and bool(is_set_off or (is_known and not self._follows_stray(at)))

    def _may_part(self, at: int) -> bool:
        """A phrase ends in goods, or between two facts."""
        before, word = self._text[:at], self._words[at]
        if forms.pattern("governing").search(before, self._end) or not _is_closed(before):
            return False
        if word == "+":
            return False
        if at == self._end:
            return word not in ("男", "女")
        goods, reading = self._word_before(at), self._product.reading  # other goods may qualify the next: 电池后盖
        follows_goods = _is_goods(goods) and goods[-1] == (reading.product_type or " ")[-1]
        opens = len(word) > 1 and not _is_goods(word)
        return (follows_goods and opens) or (at in self._facts and at in self._facts.values())

    def _word_before(self, at: int) -> str:
        return self._words[max(start for start in self._words if start < at)]

    def _follows_puffery(self, at: int) -> bool:
        return any(found.end() == at for found in forms.pattern("puffery").finditer(self._text))

    def _follows_stray(self, at: int) -> bool:
        return bool(STRAY.fullmatch(self._word_before(at)))


def joined(clauses: list[str], limit: int) -> str | None:
    """Return as many of the first clauses as fit, as a sentence."""
    sentences = ("，".join(clauses[:count]) + "。" for count in range(len(clauses), 0, -1))
    return next((it for it in sentences if units(it) <= limit and _is_closed(normalize(it))), None)


def _is_goods(word: str) -> bool:
    return word in glossary_entities("product")


def _is_closed(words: str) -> bool:
    return words.count("(") == words.count(")") and words.count("《") == words.count("》")
