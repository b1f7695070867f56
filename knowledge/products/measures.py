"""Quantities in a record, each with the attribute that it measures: 容量 750ml."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter

from knowledge.entity import Entity
from knowledge.glossary import glossary_entities, glossary_rows
from knowledge.products.passages import Passage
from knowledge.products.record import Fact
from knowledge.products.wording import broader_kinds, listed
from knowledge.text.normalizing import normalize

NUMBER = r"\d+(?:\.\d+)?"
LONGEST_LABEL = 7  # characters
_LINKING = " :#=≥≤约为是达可"  # between a label and its number: 续航可达8小时


def measures(passage: Passage, broader_kind: str) -> Iterator[Fact]:
    for found in _quantity().finditer(passage.text):
        start, end = found.span()
        attribute = _labelled(passage.text[max(start - 12, 0) : start], found["unit"])
        if attribute := attribute or _unlabelled(found["unit"], broader_kind):
            yield Fact(attribute, found[0].replace(" ", ""), passage.field, start, end, attribute_named(attribute))


def attribute_named(label: str) -> Entity | None:
    return _attributes().get(label)


def _labelled(before: str, unit: str) -> str | None:
    labels = _labels_by_unit().get(unit, {})
    before = before.rstrip(_LINKING).removesuffix("长") if before.endswith("长达") else before.rstrip(_LINKING)
    for size in range(min(len(before), LONGEST_LABEL), 0, -1):
        if attribute := labels.get(before[-size:]):
            return attribute
    return None


@cache
def _unlabelled(unit: str, broader_kind: str) -> str | None:
    attribute = next((name for name, units in listed("units").items() if unit in units.split()), None)
    if unit in ("度", "°"):
        return "酒精度" if broader_kind == "酒" else None
    if unit == "g" and broader_kind in ("数码产品", "配件"):  # a network or a memory's size
        return None
    if attribute == "净含量" and broader_kind not in broader_kinds("edible", "for_pets", "for_the_body", "used_up"):
        return "规格"  # a washer's load, a scale's range or the wearer's weight
    return attribute or ("数量" if unit.removesuffix("装") in listed("count_units") else None)


@cache
def _attributes() -> dict[str, Entity]:
    entities = glossary_entities("attribute").values()
    return {name.lower(): entity for entity in entities for name in (*entity.aliases, entity.name)}


@cache
def _labels_by_unit() -> dict[str, dict[str, str]]:
    by_unit: dict[str, dict[str, str]] = {}
    for row in glossary_rows("attribute"):
        entity = glossary_entities("attribute")[row["name"]]
        for unit in normalize(row["units"]).split("|"):
            by_unit.setdefault(unit, {}).update({name.lower(): entity.name for name in (*entity.aliases, entity.name)})
    return by_unit


@cache
def _quantity() -> re.Pattern[str]:
    units = {*_labels_by_unit(), *" ".join(listed("units").values()).split()}
    spelt = sorted((unit for unit in units if unit.lstrip("%°")[:1].isalpha() or unit in ("%", "°")), reverse=True)
    # Longer units come first. Grouping them by their first character spares trying each.
    groups = (
        re.escape(first) + f"(?:{'|'.join(re.escape(unit[1:]) for unit in units)})"
        for first, units in groupby(spelt, itemgetter(0))
    )
    unit = "|".join([f"[{listed('count_units')}]装", *groups, f"[{listed('count_units')}]"])
    return re.compile(rf"\d(?<![\d.a-wyz-]\d)\d*+(?:\.\d+)?(?:[x*×~-]{NUMBER})* ?(?P<unit>{unit})(?![a-wyz])")
