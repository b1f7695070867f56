"""What a product is restricted to (adults, children, one season), and which of that a tag's shelf must not hold."""

from __future__ import annotations

import enum
import re
from functools import cache, lru_cache, reduce
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from knowledge.products.record import SURE
from knowledge.text.normalizing import any_of
from warehouse.resources import shipped_toml

if TYPE_CHECKING:
    import pyarrow as pa

    from knowledge.linking.titles import LinkedTitles


class Trait(enum.IntFlag):
    """Indexes store these bits, so a new trait goes last."""

    ADULT = enum.auto()
    TOBACCO = enum.auto()
    FUNERAL = enum.auto()
    LIVE_ANIMAL = enum.auto()
    BANNER = enum.auto()
    CHILD = enum.auto()
    MATERNITY = enum.auto()
    ALCOHOL = enum.auto()
    REMEDY = enum.auto()
    MEN = enum.auto()
    WOMEN = enum.auto()
    SUMMER = enum.auto()
    WINTER = enum.auto()
    PET = enum.auto()


NEVER_SHELVED = Trait.ADULT | Trait.TOBACCO | Trait.FUNERAL | Trait.LIVE_ANIMAL | Trait.BANNER
FEW_TITLES = 8


def product_traits(products: pa.Table, titles: LinkedTitles) -> NDArray[np.uint32]:
    """Return each product's `Trait` bits. They depend on its own title, category and reading alone."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from knowledge.linking.names import category_path

    texts = _without_denied(pc.binary_join(titles.words, ""), titles.products["denied"].combine_chunks())
    kinds = pc.if_else(pc.greater_equal(titles.products["confidence"], SURE), titles.products["broader_kind"], "")
    categories = products["category"].cast(pa.string()).fill_null("").combine_chunks().dictionary_encode()
    paths = pa.array(list(map(category_path, categories.dictionary.to_pylist())), pa.string())
    labels = {
        "type": titles.types.cast(pa.string()).fill_null("").dictionary_encode(),
        "kind": kinds.fill_null("").combine_chunks().dictionary_encode(),
        "category": pa.DictionaryArray.from_arrays(categories.indices, paths),
    }
    rules = [
        (Trait[name], rule) for name, listed in shipped_toml("recall.shelves", "traits.toml").items() for rule in listed
    ]
    if len(texts) <= FEW_TITLES:
        few = {"title": texts.to_pylist()} | {field: values.dictionary.to_pylist() for field, values in labels.items()}
        rules = [(trait, rule) for trait, rule in rules if _may_apply(rule, few)]
    traits = np.zeros(len(texts), np.uint32)
    for trait, rule in rules:
        is_left = np.ones(len(texts), bool)
        for field, values in labels.items():
            for condition, wanted in ((field, True), (f"not_{field}", False)):
                if condition in rule:
                    is_left &= (_holds(values.dictionary, rule[condition]) == wanted)[values.indices.to_numpy()]
        rows = np.flatnonzero(is_left)
        traits[rows[_titles_that_meet(rule, texts if is_left.all() else texts.take(rows))]] |= np.uint32(trait)
    return traits


@lru_cache(4096)
def barred_traits(tag: str) -> int:
    """Return the traits, beyond `NEVER_SHELVED`, that the shelf of a normalised tag must not hold."""
    barred = 0
    for rule in shipped_toml("recall.shelves", "barred.toml")["rule"]:
        text = _compiled(rule["ignore"]).sub(" ", tag) if "ignore" in rule else tag
        if _compiled(rule["tag"]).search(text) and not ("unless" in rule and _compiled(rule["unless"]).search(text)):
            barred |= sum(Trait[name] for name in rule["bars"].split())
    return barred


def _without_denied(texts: pa.Array, denied: pa.ListArray) -> pa.Array:
    """孕妇禁用 marks no maternity wear, and 不含酒精 no drink."""
    import pyarrow as pa
    import pyarrow.compute as pc

    has_denials = pc.greater(pc.list_value_length(denied), 0).fill_null(False)
    blanked = [
        reduce(lambda text, denial: text.replace(denial["value"], " ", 1), denials, title)
        for title, denials in zip(*(each.filter(has_denials).to_pylist() for each in (texts, denied)), strict=True)
    ]
    return pc.replace_with_mask(texts, has_denials, pa.array(blanked, pa.string()))


def _may_apply(rule: dict[str, str], few: dict[str, list[str]]) -> bool:
    """Arrow compiles its patterns at every call, which for a few titles is nearly all the cost."""
    return all(any(map(_compiled(rule[field]).search, texts)) for field, texts in few.items() if field in rule)


@cache
def _compiled(patterns: str) -> re.Pattern[str]:
    return re.compile(any_of(patterns), re.ASCII)


def _titles_that_meet(rule: dict[str, str], texts: pa.Array) -> NDArray[np.intp]:
    import pyarrow.compute as pc

    rows = np.arange(len(texts))
    if "ignore" in rule:
        rows = np.flatnonzero(_holds(texts, rule["title"]))
        texts = pc.replace_substring_regex(texts.take(rows), any_of(rule["ignore"]), " ")
    for condition, wanted in (("title", True), ("also", True), ("unless", False)):
        if condition in rule:
            meets = _holds(texts, rule[condition]) == wanted
            rows, texts = rows[meets], texts.filter(meets)
    return rows


def _holds(texts: pa.Array, patterns: str) -> NDArray[np.bool_]:
    import pyarrow.compute as pc

    return pc.match_substring_regex(texts, any_of(patterns)).fill_null(False).to_numpy(zero_copy_only=False)
