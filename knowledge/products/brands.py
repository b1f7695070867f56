"""Whose product it is."""

import re

import numpy as np

from knowledge.products.model import RATES, Evidence, TypeModel
from knowledge.products.wording import pattern
from knowledge.text.normalizing import normalize

LEAST_LEADING = 0.7  # the share of a word's titles that open with it
_IN_ATTRIBUTES = re.compile(r"(?<![^\s,;*|])品牌(?:名称?)? ?[:#=] ?([^,;*|]{1,30})")
_TWO_NAMES = re.compile(r"([一-鿿]{2,6}) ?\([a-z][^()一-鿿]{1,24}\)|[a-z][a-z&.' -]{1,20}/([一-鿿]{2,6})(?= )")
_LATIN = re.compile(r"[a-z][a-z&'.-]{2,}(?![a-z\d])")


def stated_brand(brand: str | None, attributes: str, title: str) -> str | None:
    """Return the name in a brand column or attribute, such as Midea/美的, as the title has it if it does."""
    found = _IN_ATTRIBUTES.search(attributes) if attributes and not brand else None
    stated = found[1] if found else brand and normalize(brand)
    if not stated:
        return None
    names = [
        name for part in re.split("[/()]", stated) if (name := part.strip()) and not pattern("unsaid").fullmatch(name)
    ]
    return min(names, key=lambda name: (name not in title, name.isascii()), default=None)


def leading_brands(evidence: Evidence, model: TypeModel, types: list[str]) -> list[str | None]:
    """Sellers put the brand first, unless it is that of the device which an accessory fits."""
    titles, names, text = evidence.titles, evidence.names, evidence.titles.text
    opening = pattern("promotion", "(?:{} ?)*")
    first = np.array([opening.match(text, at).end() for at in titles.firsts[:-1].tolist()])  # type: ignore[union-attr]

    # A name that titles open with, of up to three words
    edges, learned_end = titles.word_edges, first.copy()
    for words in (1, 2, 3):
        end = edges[np.minimum(titles.word_at[first] + words, len(edges) - 1)]
        leading = model.rates[model.rows(titles, first, end), RATES.index("leading")]
        is_name = (leading >= LEAST_LEADING) & titles.is_han[first] & titles.is_han[end - 1] & (end - first > 1)
        learned_end = np.where(is_name & (learned_end == first), end, learned_end)
    is_word = ~names.has_kind("brand")[titles.name] & (titles.end - titles.start > 1)
    learned_end = np.where(np.isin(first, titles.start[is_word]), first, learned_end)

    # A known brand among the first words
    known = titles.mentions[names.has_kind("brand")[titles.name[titles.mentions]]][::-1]
    row = titles.row_at[titles.start[known]]
    is_early = titles.start[known] - first[row] <= np.where(names.is_goods[titles.name[known]], 0, 12)
    known_start, known_end = first.copy(), first.copy()
    known_start[row[is_early]], known_end[row[is_early]] = titles.start[known[is_early]], titles.end[known[is_early]]

    brands: list[str | None] = []
    spans = zip(first.tolist(), learned_end.tolist(), known_start.tolist(), known_end.tolist(), strict=True)
    for title, sold, (at, learned, start, end) in zip(titles.texts, types, spans, strict=True):
        both, latin = _TWO_NAMES.match(text, at), _LATIN.match(text, at)
        brand = (both and (both[1] or both[2])) or (text[start:end] if start == at or latin else "") or text[at:learned]
        brand = brand or text[start:end] or (latin[0] if latin and latin[0] not in names.numbers else "")
        is_a_host = not both and (
            any(pattern(name, r"{}\Z").search(sold) for name in ("fitted", "holders"))
            or pattern("for_another_brand").search(title)
        )
        brands.append(brand if brand and brand not in sold and not is_a_host else None)
    return brands
