"""Whose product it is."""

import re
from functools import lru_cache

import numpy as np

from knowledge.products.model import RATES, Evidence, TypeModel
from knowledge.products.names import Names
from knowledge.products.passages import Passages
from knowledge.products.wording import pattern
from knowledge.text.normalizing import normalize

LEAST_LEADING = 0.7  # the share of a word's titles that open with it
NEARLY_AS_OFTEN = 0.015  # in the units of the rates, a tenth of a logarithm
BRAND_REACH = 12  # characters
_IN_ATTRIBUTES = re.compile(r"(?<![^\s,;*|])品牌(?:名称?)? ?[:#=] ?([^,;*|]{1,30})")
_TWO_NAMES = re.compile(r"([一-鿿]{2,6}) ?\([a-z][^()一-鿿\n]{1,24}\)|[a-z][a-z&.' -]{1,20}/([一-鿿]{2,6})(?= )")
_LATIN = re.compile(r"[a-z][a-z&'.-]{2,}(?![a-z\d])")


def stated_brand(brand: str | None, attributes: str, title: str) -> str | None:
    """Return the name in a brand column or attribute, such as Midea/美的, as the title has it if it does."""
    found = _IN_ATTRIBUTES.search(attributes) if attributes and not brand else None
    names = _brand_names((found[1] if found else brand) or "")
    return next((name for name in names if name in title), names[0]) if names else None


@lru_cache(20_000)
def _brand_names(stated: str) -> list[str]:
    """Chinese names go first."""
    names = (part.strip() for part in re.split("[/()]", normalize(stated)))
    return sorted((name for name in names if name and not pattern("unsaid").fullmatch(name)), key=str.isascii)


def leading_brands(evidence: Evidence, model: TypeModel, types: list[str]) -> list[str | None]:
    """Sellers put the brand first, unless it is that of the device which an accessory fits."""
    titles, names, text = evidence.titles, evidence.names, evidence.titles.text
    openings = (pattern("promotion", "(?:{} ?)*").match(text, at) for at in titles.firsts[:-1].tolist())
    first = np.array([found.end() for found in filter(None, openings)])
    places = first, _learned_ends(titles, names, model, first), *_known_brands(titles, names, first)

    brands: list[str | None] = []
    for title, sold, at, learned_end, start, end in zip(
        titles.texts, types, *map(np.ndarray.tolist, places), strict=True
    ):
        if both := _TWO_NAMES.match(text, at):
            brand = both[1] or both[2]
        elif _is_for_a_host(sold) or pattern("for_another_brand").search(title):
            brand = ""
        elif latin := _LATIN.match(text, at):
            brand = text[start:end] or ("" if latin[0] in names.numbers else latin[0])
        else:
            guess = "" if pattern("not_brands").search(text, at, learned_end) else text[at:learned_end]
            brand = (text[start:end] if start == at else "") or guess or text[start:end]
        brands.append(None if brand in sold else brand)
    return brands


def _learned_ends(titles: Passages, names: Names, model: TypeModel, first: np.ndarray) -> np.ndarray:
    """Return the end of a name of up to three words that titles usually open with. 必品 is nearly always 必品阁."""
    edges, ends, seen = titles.word_edges, first, np.zeros(len(first))
    for words in (1, 2, 3):
        end = edges[np.minimum(titles.word_at[first] + words, len(edges) - 1)]
        rates = model.rates[model.rows(titles, first, end)]
        is_name = (
            (rates[:, RATES.index("leading")] >= LEAST_LEADING) & (titles.run_ends(first) >= end) & (end > first + 1)
        )
        is_name &= rates[:, RATES.index("seen")] >= seen - NEARLY_AS_OFTEN
        ends, seen = np.where(is_name, end, ends), np.where(is_name, rates[:, RATES.index("seen")], seen)
    is_word = ~names.has_kind("brand")[titles.name] & (titles.end - titles.start > 1)
    return np.where(np.isin(first, titles.start[is_word]), first, ends)


def _known_brands(titles: Passages, names: Names, first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the span of the first known brand among each title's first words. 小米 counts only at the very start."""
    known = titles.mentions[names.has_kind("brand")[titles.name[titles.mentions]]][::-1]
    row = titles.row_at[titles.start[known]]
    is_early = titles.start[known] - first[row] <= np.where(names.is_goods[titles.name[known]], 0, BRAND_REACH)
    start, end = first.copy(), first.copy()
    start[row[is_early]], end[row[is_early]] = titles.start[known[is_early]], titles.end[known[is_early]]
    return start, end


@lru_cache(20_000)
def _is_for_a_host(product_type: str) -> bool:
    return any(pattern(name, r"{}\Z").search(product_type) for name in ("fitted", "holders"))
