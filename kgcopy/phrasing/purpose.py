"""Whether goods serve their usual purpose. A toy drill bores no holes, and a dog's raincoat is not for commuting."""

import re
from typing import Any, NamedTuple

from kgcopy.phrasing import forms
from knowledge.entity import Entity
from knowledge.glossary import glossary_entities
from knowledge.products.identity import SHORT_DETAILS
from knowledge.products.record import Reading, Record
from knowledge.text.finding import occurrences
from knowledge.text.normalizing import normalize
from warehouse.resources import shipped_toml

SHORT_TITLE = 14  # characters; a title this short is a name, and a longer one a string of keywords
NEAR = 5  # characters before the type that describe it, in a long title
LONGEST_HOST = 6

_PETS = re.compile("[宠猫狗犬]")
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
        "anywhere": [f"{title} {record.category or ''}"],
        "after": [title.rpartition(sold)[2]] if sold and sold in title and len(title) <= SHORT_TITLE else [],
        "category": re.split(r"\s*[>/|]\s*", record.category or ""),
        "attributes": [f"{label}:{value}" for label, value in _VALUES.findall(normalize(record.attributes or ""))],
        "details": [details] if len(details) <= SHORT_DETAILS else [],
    }
    kind = reading.broader_kind
    for rule in _rules()["recast"]:
        if forms.is_of(kind, rule.get("unless", "")) or ("of" in rule and not forms.is_of(kind, rule["of"])):
            continue
        fields = texts.keys() & rule.keys() - ({"before"} if rule.get("may_be_held") and is_holder(sold) else set())
        if any(forms.compiled(rule[field]).search(text) for field in fields for text in texts[field]):
            return _as(rule["kind"], _rules()["points"][rule["kind"]]) if "kind" in rule else Recast()
    is_for_pets = forms.is_of(kind, "宠物用品 宠物食品") and _PETS.search(" ".join(filter(None, record)))
    if is_for_pets and not (reading.entity or forms.by_ending(sold, kind)):
        return _as(kind, _rules()["points"]["宠物用品"])
    hosts = [_host(before) for before in befores]
    return _beside_host(hosts[0], reading) if hosts and hosts[0] and all(hosts) else None


def _beside_host(host: Entity, reading: Reading) -> Recast | None:
    """A 沙发脚垫 is no car mat, and the unknown 水箱 of 扫地机器人水箱 is a part."""
    entity, kind, rules = reading.entity, reading.broader_kind, _rules()
    has_parts = forms.is_of(host.parent, rules["with_parts"])
    if len(reading.title) > SHORT_TITLE and not (entity and has_parts):  # as often, it is a string of synonyms
        return None
    if entity and (forms.is_of(kind, rules["serving"]) or is_holder(reading.product_type or "")):
        return None
    is_whole = has_parts and entity and entity.points and forms.is_of(entity.parent, rules["with_parts"])  # 电话手表
    if entity and (is_whole or _is_usual(host, entity)):
        return None
    if has_parts and not forms.is_of(kind, rules["pictured"]):
        return _as("配件", rules["for_a_host"].format(host.name))
    return Recast() if entity else None


def is_holder(product_type: str) -> bool:
    return bool(forms.compiled(_rules()["holders"]).search(product_type))


def warned_of(reading: Reading) -> re.Pattern[str] | None:
    """Return the words that would invite a use which the record warns against: 睡 and 被窝, for 睡觉时勿用."""
    words: list[str] = []
    for denied in (it for it in reading.denied if it.is_warning or it.cue in ("非", "不是")):
        value = denied.value.replace(reading.product_type or " ", " ")
        if denied.is_warning:
            words += re.findall("[一-鿿]", forms.compiled(_rules()["empty"]).sub("", value))
        words += [line for line in _rules()["uses"] if forms.compiled(line).search(value)]
    return forms.compiled(" ".join(words)) if words else None


def _befores(title: str, sold: str) -> list[str]:
    starts = [start for start, _ in occurrences(sold, title, overlapping=False)] if sold else []
    if len(title) <= SHORT_TITLE:
        return ["^" + title[:start] for start in starts[-1:]]
    return [title[max(start - NEAR, 0) : start] for start in starts]


def _host(before: str) -> Entity | None:
    """Return the goods that are named just before the type: 汽车, of 汽车遮阳伞."""
    before = re.sub("专?用$", "", before)
    for size in range(min(LONGEST_HOST, len(before)), 1, -1):
        word = before[-size:]
        if any(word in glossary_entities(kind) for kind in ("material", "style", "function", "audience")):
            return None
        if entity := glossary_entities("product").get(word):
            return entity
    return None


def _is_usual(host: Entity, goods: Entity) -> bool:
    """Food and plants lend goods a shape or a scent, and the description of 鞋油 names its host."""
    is_akin = any(forms.is_of(host.parent, line) and forms.is_of(goods.parent, line) for line in _rules()["akin"])
    is_named = host.parent == goods.parent or host.name in (goods.description or "")
    return is_akin or is_named or (forms.is_of(host.parent, _rules()["no_hosts"]) and not is_holder(host.name))


def _as(kind: str, point: str) -> Recast:
    return Recast(kind, forms.goods_entity(kind, None, point))


def _rules() -> dict[str, Any]:
    return shipped_toml(__package__, "purpose.toml")
