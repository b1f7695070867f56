"""What a product is restricted to (adults, children, one season), and which of that a tag's shelf must not hold."""

from __future__ import annotations

import enum
import re
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from recall.patterns import any_of, pattern_lists

if TYPE_CHECKING:
    import pyarrow as pa

    from knowledge.titles import LinkedTitles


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


def product_traits(products: pa.Table, titles: LinkedTitles) -> NDArray[np.uint32]:
    """Return each product's `Trait` bits. They depend on its own title, product type and category alone."""
    import pyarrow as pa
    import pyarrow.compute as pc

    fields = {
        "title": pc.binary_join(titles.words, ""),
        "type": titles.types.fill_null("").dictionary_encode(),
        "category": products["category"].cast(pa.string()).fill_null("").combine_chunks().dictionary_encode(),
    }
    traits = np.zeros(len(titles), np.uint32)
    for name, rules in pattern_lists("traits").items():
        for rule in rules:
            traits[_rows_that_meet(rule, fields)] |= np.uint32(Trait[name])
    return traits


def barred_traits(tag: str) -> int:
    """Return the traits, beyond `NEVER_SHELVED`, that the shelf of a normalised tag must not hold."""
    barred = 0
    for rule in pattern_lists("barred")["rule"]:
        text = re.sub(any_of(rule["ignore"]), " ", tag) if "ignore" in rule else tag
        if re.search(any_of(rule["tag"]), text) and not ("unless" in rule and re.search(any_of(rule["unless"]), tag)):
            barred |= sum(Trait[name] for name in rule["bars"].split())
    return barred


def _rows_that_meet(rule: dict[str, str], fields: dict[str, pa.Array]) -> NDArray[np.intp]:
    """Apply the conditions in their written order, each to the rows that are left."""
    import pyarrow as pa
    import pyarrow.compute as pc

    rows = np.arange(len(fields["title"]))
    for condition, patterns in rule.items():
        field = fields[condition.split("_")[-1]]
        if pa.types.is_dictionary(field.type):
            is_found = pc.match_substring_regex(field.dictionary, any_of(patterns)).take(field.indices.take(rows))
        else:
            is_found = pc.match_substring_regex(field if len(rows) == len(field) else field.take(rows), any_of(patterns))
        rows = rows[is_found.to_numpy(zero_copy_only=False) != condition.startswith("not_")]
    return rows
