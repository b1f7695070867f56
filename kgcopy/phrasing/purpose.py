"""Whether goods serve their usual purpose. A toy drill bores no holes, and a dog's raincoat is not for commuting."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from kgcopy.phrasing import forms
from knowledge.entity import Entity, entity_id
from knowledge.glossary import glossary_entities
from knowledge.products.record import Reading, Record
from knowledge.text.normalizing import normalize
from warehouse.resources import shipped_toml

SHORT_TITLE = 14  # characters; a title this short is a name, and a longer one a string of keywords
NEAR = 5  # characters before the type that describe it, in a long title
SHORT_DETAILS = 60  # characters; a longer page may mention anything
LONGEST_HOST = 6

_VALUES = re.compile(r"([^\s,;:#=*|]+) ?[:#=] ?([^;*|]+)")


class Recast(NamedTuple):
    """What goods are instead of what their type suggests. With neither field, that is unknown."""

    kind: str | None = None
    entity: Entity | None = None  # says what they are for


def recast(record: Record, reading: Reading) -> Recast | None:
    """Return None if nothing in the record disagrees with the usual purpose of its type."""
    sold, title = reading.product_type or "", normalize(reading.title)
    befores = _befores(title, sold)
    details = normalize(record.details or "")
    texts = {
        "before": befores,
        "after": [title.rpartition(sold)[2]] if sold and sold in title and len(title) <= SHORT_TITLE else [],
        "category": re.split(r"\s*[>/|]\s*", record.category or ""),
        "attributes": [f"{label}:{value}" for label, value in _VALUES.findall(normalize(record.attributes or ""))],
        "details": [details] if len(details) <= SHORT_DETAILS else [],
    }
    kind, is_holder = reading.broader_kind, _matches("holders", sold)
    for rule in _rules()["recast"]:
        if forms.is_of(kind, rule.get("unless", "")) or ("of" in rule and not forms.is_of(kind, rule["of"])):
            continue
        fields = texts.keys() & rule.keys() - ({"before"} if is_holder and rule.get("may_be_held") else set())
        if any(forms.compiled(rule[field]).search(text) for field in fields for text in texts[field]):
            return Recast(rule.get("kind"), _entity(rule["kind"], rule["point"]) if "point" in rule else None)
    is_fitted = not (reading.entity and reading.entity.parent == kind) and kind in _rules()["fitted"].split()
    is_personal = kind in _rules()["personal"].split() and not is_holder and len(title) <= SHORT_TITLE
    hosts = [host for before in befores for host in _hosts(before) if not _is_usual(host, reading)]
    return Recast() if hosts and (is_fitted or is_personal) else None


def warned_of(reading: Reading) -> re.Pattern[str] | None:
    """Return the words that would invite a use which the record warns against: 睡 and 被窝, for 睡觉时勿用."""
    words: list[str] = []
    for denied in (it for it in reading.denied if it.is_warning):
        value = denied.value.replace(reading.product_type or " ", " ")
        words += re.findall("[一-鿿]", forms.compiled(_rules()["empty"]).sub("", value))
        words += [line for line in _rules()["uses"] if forms.compiled(line).search(value)]
    return forms.compiled(" ".join(words)) if words else None


def _befores(title: str, sold: str) -> list[str]:
    starts = [found.start() for found in re.finditer(re.escape(sold), title)] if sold else []
    if len(title) <= SHORT_TITLE:
        return ["^" + title[:start] for start in starts[-1:]]
    return [title[max(start - NEAR, 0) : start] for start in starts]


def _hosts(before: str) -> Iterator[Entity]:
    """Yield the goods or the activity that is named just before the type: 汽车, of 汽车遮阳伞."""
    before = re.sub("专?用$", "", before)
    for size in range(min(LONGEST_HOST, len(before)), 1, -1):
        word = before[-size:]
        if any(word in glossary_entities(kind) for kind in ("material", "style", "function", "audience")):
            return
        if entity := glossary_entities("product").get(word):
            yield entity
            return


def _is_usual(host: Entity, reading: Reading) -> bool:
    """Food and plants lend goods a shape or a scent, and the description of 鞋油 names its host."""
    entity = reading.entity
    if forms.is_of(host.parent, "edible 园艺 活体 泛称"):
        return True
    return bool(entity and (host.parent == entity.parent or host.name in (entity.description or "")))


def _matches(name: str, text: str) -> bool:
    return bool(forms.compiled(_rules()[name]).search(text))


@cache
def _entity(kind: str, point: str) -> Entity:
    return Entity(entity_id(kind, None, builtin=True), kind, None, "product", None, (), True, None, points=[point])


@cache
def _rules() -> dict[str, Any]:
    return shipped_toml(__package__, "purpose.toml")
