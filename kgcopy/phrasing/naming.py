"""What copy calls a product: its brand, and its type with the words that the title puts before it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, pairwise

from kgcopy.phrasing import forms
from kgcopy.phrasing.points import FIGURE, GOODS, MATERIAL, USE, Point
from kgcopy.phrasing.product import SHOP_NAME, Product
from kgcopy.phrasing.purpose import SHORT_TITLE
from knowledge.glossary import glossary_entities
from knowledge.products.names import glossary_segmenter
from knowledge.products.record import Fact
from knowledge.text.finding import occurrences
from knowledge.text.normalizing import join_words, normalize

LONGEST_NAME, LONGEST_DETAILED = 11, 9  # characters, without the brand
BEST_POINTS = 4
LONGEST_BRAND = 10
STRAY = re.compile("(?![男女的款装潮])[一-鿿]")  # the next word may be cut from it, as 西北 from 湘西北
SHORT_TITLE_WORDS, LONGEST_SHORT_TITLE = 3, 16

# What stands before or after a brand in a title
_IMITATED = re.compile(r"\w{0,4}(?:同[款质品]|平替)")
_WORD_START = re.compile("(?<![一-鿿])|(?<=正品|新款)")
_LATIN_NAME = re.compile("(?:[a-z ]+/)?")
_SEPARATOR = re.compile("[(/]| (?![a-z])")


def names(product: Product, points: Sequence[Point]) -> Iterator[str]:
    """Yield the names of the product, from the fullest to the barest. A type in doubt is never one of them."""
    title, sold = product.normalized_title, product.reading.product_type
    if _is_a_name(title) and not (product.type and product.type in title):
        yield product.spelt(title, "title")
    if not (sold and product.type):
        yield from [product.kind] if product.kind in forms.words("kinds_as_names") else []
        return
    brand, end = _plain_brand(product), title.find(sold) + len(sold)
    if not product.reading.entity and re.fullmatch("[一-鿿]{2}", title[end:]):  # 鸭肉梨, of 鸭肉梨冻干
        end = len(title)
    own = title[:end].removeprefix(brand.lower()).strip()
    described = [own] if sold in title and len(title) <= SHORT_TITLE + len(brand) and _is_a_name(own) else []
    qualified = _with_qualifiers(product, title, sold)
    described += [_with_details(product, points, qualified), qualified, sold]
    spelt = [product.spelt(name, "title") for name in described]
    branded = [join_words([brand, spelt[0]])] if brand.lower() not in described[0] and sold not in brand else []
    yield from dict.fromkeys([*branded, *spelt])


def short_titles(product: Product, points: Sequence[Point], styles: Sequence[str]) -> Iterator[str]:
    """Yield the type behind some of its best facts, from the fullest title to the barest."""
    if not product.type:
        return
    sold, words = product.spelt(product.type, "title"), []
    for point in points:
        word = point.fact if point.field == "title" or not point.entity or point.role == FIGURE else point.entity.name
        if point.reasons and point.role not in (GOODS, USE) and len(word) <= 6 and word not in "".join([sold, *styles]):
            words.append((point.role == MATERIAL, word))
    brand = _plain_brand(product)
    for count in range(min(len(words), SHORT_TITLE_WORDS), -1, -1):
        for chosen in combinations(words[: 2 * SHORT_TITLE_WORDS], count):
            in_order = [word for _, word in sorted(chosen, key=lambda each: each[0])]  # a material is nearest the type
            if len(title := join_words([brand, *styles, *in_order, sold])) <= LONGEST_SHORT_TITLE:
                yield title


def brand_of(product: Product) -> str:
    """Return the brand as the record spells it, or nothing."""
    brand, record = product.reading.brand or "", product.record
    fields = (field for field in ("brand", "title", "attributes") if brand in normalize(getattr(record, field) or ""))
    return product.spelt(brand, next(fields, "title")) if brand else ""


def _plain_brand(product: Product) -> str:
    """Return the brand if it is sure. One guessed from a title's first characters may be half a word, or a host's."""
    brand, record, title = product.reading.brand or "", product.record, product.normalized_title
    if not brand or len(brand) > LONGEST_BRAND:
        return ""
    places = list(occurrences(brand, title))
    if any(_IMITATED.match(title, end) for _, end in places):
        return ""
    is_stated = brand in normalize(f"{record.brand or ''} {record.attributes or ''}")
    is_known = brand in _known("brand") and any(_WORD_START.match(title, start) for start, _ in places)
    is_set_apart = any(_LATIN_NAME.fullmatch(title, 0, start) and _SEPARATOR.match(title, end) for start, end in places)
    return brand_of(product) if is_stated or is_known or is_set_apart else ""


@cache
def _known(kind: str) -> frozenset[str]:
    return frozenset(entity.name.lower() for entity in glossary_entities(kind).values())


def _is_a_name(words: str) -> bool:
    is_plain = len(words) <= LONGEST_NAME + 2 and re.fullmatch(r"(?:[\w.]| (?=[a-z0-9]))+[一-鿿]", words)
    return bool(is_plain) and not forms.pattern("not_in_names").search(words)


def _with_qualifiers(product: Product, title: str, sold: str) -> str:
    """Take the run of known words that ends at the type, as in 78英寸曲面电视, wherever that run is longest."""
    starts = {fact.end: fact.start for fact in product.own_facts if fact.field == "title" and _may_qualify(fact)}
    barred = {at for fact in product.reading.facts if fact.field == "title" for at in range(fact.start, fact.end)}
    end = 0
    for before, word in pairwise(["", *glossary_segmenter().cut(title)]):
        start = title.find(word, end)
        end = start + len(word)
        if (
            ((start > SHOP_NAME and not STRAY.fullmatch(before)) or word in forms.words("qualifiers"))
            and barred.isdisjoint(range(start, end))
            and _is_plain_word(word, product)
        ):
            starts.setdefault(end, start)
    runs = []
    for start, end in occurrences(sold, title, overlapping=False):
        while start in starts and end - starts[start] <= LONGEST_NAME:
            if title[starts[start] : start] in title[start:end]:  # 羊毛羊毛衫
                break
            if forms.pattern("reversing").match(title, max(starts[start] - 1, 0), starts[start]):  # 蓝光, of 防蓝光
                break
            start = starts[start]
        runs.append(title[start:end])
    return max(runs, key=len, default=sold)


def _with_details(product: Product, points: Sequence[Point], name: str) -> str:
    """Lead a short name with cuts and patterns that are not among the best points, and so would go unsaid."""
    best = {point.fact.lower() for point in points[:BEST_POINTS]}
    details = (it for it in product.own_facts if it.field == "title" and it.entity and it.value not in best)
    for fact in details:
        word = fact.value
        is_detail = fact.attribute in ("版型", "款式", "工艺", "部件") or word in forms.words("patterns")
        is_telling = is_detail and word not in forms.words("weak")
        is_new = word not in name and word not in forms.words("vague") and len(word + name) <= LONGEST_DETAILED
        if is_telling and is_new and fact.entity and fact.entity.points_for(product.type, product.kind):
            name = word + name
    return name


def _may_qualify(fact: Fact) -> bool:
    word, entity = fact.value, fact.entity
    if entity and (entity.parent == "季节" or (entity.kind == "scene" and word not in forms.words("qualifiers"))):
        return False
    return not (
        fact.attribute == "数量" or word in forms.words("no_qualifiers") or forms.pattern("not_in_names").search(word)
    )


def _is_plain_word(word: str, product: Product) -> bool:
    """Whether a word that is no fact may stand in a name: one of the dictionary's that names no goods or brand."""
    if word in forms.words("qualifiers"):
        return True
    is_other = word in _known("product") or word in _known("brand") or word in (product.reading.brand or "")
    is_barred = word in forms.words("no_qualifiers") or forms.pattern("not_in_names").search(word)
    return (
        bool(re.fullmatch("[一-鿿]{2,4}", word))
        and glossary_segmenter().is_everyday(word)
        and not (is_other or is_barred)
    )
