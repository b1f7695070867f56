"""Telling what kind of thing an entity is, and so whether a title could mean it."""

import pyarrow as pa
import pyarrow.compute as pc

from knowledge.entity import SHOPPING_KINDS
from warehouse.resources import shipped_toml

NEED_KINDS = ("scene", "audience", "style", "benefit")  # what a shelf can be named for
THING_KINDS = ("product", "part", "material", "brand")
OTHER_KINDS = ("person", "place", "work", "organization", "term", "filler", "attribute")
OPENING = 90  # characters of a description in which it says what its subject is


def is_linkable(entities: pa.Table) -> pa.ChunkedArray:
    """Which entities have something to say and may be a shopping sense. One of unknown kind may be."""
    return pc.and_not(pc.is_valid(entities["description"]), pc.is_in(entities["kind"], pa.array(OTHER_KINDS)))


def infer_kinds(stated: pa.Array, sense: pa.Array, description: pa.Array, hints: pa.Array) -> pa.Array:
    """Return each entity's kind, or null, from the first argument that tells. `hints` are tags and predicates."""
    stated = pc.utf8_lower(stated)
    kinds = pc.if_else(pc.is_in(stated, pa.array(SHOPPING_KINDS + OTHER_KINDS)), stated, None)
    opening = pc.utf8_slice_codeunits(description, 0, OPENING)
    for rules, text in (("label", stated), ("label", pc.utf8_lower(sense)), ("opening", opening), ("hints", hints)):
        for rule in shipped_toml("knowledge.linking", "kinds.toml")[rules]:
            is_open = pc.and_(pc.is_null(kinds), pc.is_valid(text))
            fits = pc.match_substring_regex(text.filter(is_open), "|".join(rule["patterns"].split()))
            kinds = pc.replace_with_mask(kinds, is_open, pc.if_else(fits, rule["kind"], None))
    return kinds
