"""What a record says of the product itself, as against a gift, a rival or a lining, and what it denies."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from knowledge.entity import Entity
from knowledge.glossary import glossary_entities, glossary_rows
from knowledge.products.record import Denied, Fact
from knowledge.products.wording import broader_kinds, listed, pattern
from knowledge.text.denial import Denial, find_denials, is_denied
from knowledge.text.normalizing import any_of, normalize

MAJOR_SHARE = 50  # percent
EATEN = ("edible", "for_pets")
MATERIAL, INGREDIENT = "材质", "成分"

_LABEL = r"[^\s,;。:#=*|]{1,12}"
_PAIR = re.compile(rf"(?<![^\s,;。*|])({_LABEL}) ?[:#=](?<!\d:)(?!//) ?((?:(?![\s,]{_LABEL}[:#=])[^;。|*]|\*(?=\d))*)")
_NUMBER = r"\d+(?:\.\d+)?"
_SHARE_AFTER = re.compile(rf"(?:含量)?[ :(≥约]{{0,2}}({_NUMBER}) ?%")
_SHARE_BEFORE = re.compile(rf"(?<![\d.])({_NUMBER}) ?%[ 的]?\Z")
_OPENS_WITH_SHARE = re.compile(rf"(?:^|[:#=;。])[^\d%:#=;。]{{0,1}}{_NUMBER} ?%[^;。]*\Z")

Mention = tuple[int, int, Sequence[Entity]]  # start, end and senses


class Passage(NamedTuple):
    field: str
    text: str  # normalised
    mentions: Sequence[Mention]
    is_edge: bytes  # whether a word starts at each character, or the text ends


class Sold(NamedTuple):
    product_type: str
    broader_kind: str


class _Pair(NamedTuple):
    label: str
    start: int
    value_start: int
    end: int


def read_facts(passages: Sequence[Passage], sold: Sold) -> tuple[list[Fact], list[Denied]]:
    facts: list[Fact] = []
    denied: list[Denied] = []
    for passage in passages:
        denials = find_denials(passage.text)
        pairs = _pairs(passage.text) if passage.field != "title" else []
        found = [*_words(passage, sold), *_quantities(passage, sold), *_colours(passage)]
        if pairs:
            found = list(_with_labels(found, pairs, passage))
        if denials:
            found = [fact for fact in found if not is_denied(denials, fact.start)]
            denied += _spelt_out(denials, passage)
        for start, end in set_aside(passage.field, passage.text):
            found = [fact for fact in found if not start < fact.end <= end]
        facts += sorted(found, key=lambda fact: fact.start)
    return _consistent(facts, denied), denied


def set_aside(field: str, text: str) -> list[tuple[int, int]]:
    """Return the spans of a normalised field that speak of a gift or a rival."""
    return [aside.span() for aside in _asides(field).finditer(text)]


def is_qualified(fact: Fact) -> bool:
    """Tell whether a fact names a material only as a minor share, a veneer, an imitation or that of a small part."""
    is_imitation = fact.attribute == MATERIAL and pattern("imitation").match(fact.value)
    return _is_minor(fact) or bool(is_imitation or pattern("part_labels").search(fact.attribute))


def _words(passage: Passage, sold: Sold) -> Iterator[Fact]:
    """Go from right to left, since a word describes the goods that follow it: 真皮 in 真皮沙发清洁剂."""
    field, text = passage.field, passage.text
    others_start = -1
    for start, end, senses in reversed(passage.mentions):
        entity, word = senses[0] if len(senses) == 1 else _sense(senses, sold), text[start:end]
        kind = entity.kind
        suffix = _suffixes().match(text, end) if kind in ("product", "material") else None
        if suffix and passage.is_edge[suffix.end()] and word + suffix[0] not in sold.product_type:
            attribute = _scent_or_flavour(str(suffix.lastgroup), sold)
            yield Fact(attribute, word + suffix[0], field, start, suffix.end())
        elif kind == "product":
            if (
                word[-1] != sold.product_type[-1:]
                and entity.parent != sold.broader_kind
                and word not in sold.product_type
            ):
                others_start = start
        elif end == others_start and kind in ("material", "function"):
            others_start = start
        elif kind == "material":
            yield from _material(passage, start, end, entity, sold)
        elif kind != "brand":
            attribute = _scent_or_flavour(entity.parent or listed("attributes")[kind], sold)
            yield Fact(attribute, word, field, start, end, entity)


def _sense(senses: Sequence[Entity], sold: Sold) -> Entity:
    """A sense in brackets holds only for goods that its description names."""
    ending = sold.product_type[-2:]
    named = (
        sense for sense in senses if sense.sense and sense.kind != "product" and ending in (sense.description or "")
    )
    plain = next((sense for sense in senses if not sense.sense), senses[0])
    return next(named, plain) if ending and senses[0].builtin else plain


def _scent_or_flavour(attribute: str, sold: Sold) -> str:
    return "香型" if attribute == "口味" and sold.broader_kind not in broader_kinds(*EATEN) else attribute


def _material(passage: Passage, start: int, end: int, entity: Entity, sold: Sold) -> Iterator[Fact]:
    field, text, word = passage.field, passage.text, passage.text[start:end]
    attribute = _scent_or_flavour(entity.parent or MATERIAL, sold)
    if attribute == MATERIAL and sold.broader_kind in broader_kinds(*EATEN):
        attribute = INGREDIENT
    before, after = _before_material().search(text, max(start - 2, 0), start), _after_material().match(text, end)
    if after and (not passage.is_edge[after.end()] or after[0] in sold.product_type):
        after = None
    roles = [found.lastgroup for found in (before, after) if found]
    span = before.start() if before else start, after.end() if after else end
    if "imitation" in roles:
        yield Fact(attribute, text[span[0] : end], field, span[0], end)
    elif "veneer_after" in roles or (before and before[0] == "贴"):
        yield Fact("饰面", text[start : span[1]], field, start, span[1])
    elif after and "part_after" in roles:
        yield Fact(after[0], word, field, start, after.end())
    elif "not_material" not in roles:
        share = _share(text, start, end) if "%" in text else None
        if share is not None and share < MAJOR_SHARE:
            yield Fact(word, f"{share:g}%", field, start, end, None, share)
        else:
            yield Fact(attribute, word, field, start, end, entity, share)


def _share(text: str, start: int, end: int) -> float | None:
    """In 97%棉3%氨纶 each share leads its material, and in 棉97%氨纶3% it follows."""
    before, after = _SHARE_BEFORE.search(text, max(start - 9, 0), start), _SHARE_AFTER.match(text, end)
    found = before if before and (not after or _OPENS_WITH_SHARE.search(text, max(start - 60, 0), start)) else after
    return float(found[1]) if found else None


def _quantities(passage: Passage, sold: Sold) -> Iterator[Fact]:
    text = passage.text
    for found in _quantity().finditer(text):
        start, end = found.span()
        label = _attribute_label().search(text, max(start - 10, 0), start)
        entity = _attributes().get(label[1]) if label and found["unit"] in _units_of()[label[1]] else None
        attribute = entity.name if entity else _unlabelled(found["unit"], sold)
        if attribute:
            yield Fact(
                attribute, found[0].replace(" ", ""), passage.field, start, end, entity or _attributes().get(attribute)
            )


def _unlabelled(unit: str, sold: Sold) -> str | None:
    attribute = _default_attributes().get(unit)
    if unit in ("度", "°"):
        return "酒精度" if sold.broader_kind == "酒" else None
    if unit == "g" and sold.broader_kind in ("数码产品", "配件"):  # a network or a memory's size
        return None
    if attribute == "净含量" and sold.broader_kind not in broader_kinds(*EATEN, "for_the_body", "used_up"):
        return "规格"  # a washer's load, a scale's range or the wearer's weight
    return attribute or ("数量" if pattern("count_units").match(unit) else None)


def _colours(passage: Passage) -> Iterator[Fact]:
    for found in pattern("colour").finditer(passage.text):
        start, end = found.span()
        if passage.is_edge[start] and not any(first < end and start < last for first, last, _ in passage.mentions):
            yield Fact("颜色", found[0], passage.field, start, end)


def _pairs(text: str) -> list[_Pair]:
    return [_Pair(found[1], found.start(), *found.span(2)) for found in _PAIR.finditer(text)]


def _with_labels(facts: list[Fact], pairs: list[_Pair], passage: Passage) -> Iterator[Fact]:
    """A label says what its value is, and is no fact itself unless its answer is yes."""
    facts, at = sorted(facts, key=lambda fact: fact.start), 0
    for pair in pairs:
        inside = []
        while at < len(facts) and facts[at].start < pair.end:
            if facts[at].start < pair.start:
                yield facts[at]
            else:
                inside.append(facts[at])
            at += 1
        yield from _labelled(inside, pair, passage)
    yield from facts[at:]


def _labelled(facts: list[Fact], pair: _Pair, passage: Passage) -> list[Fact]:
    value = passage.text[pair.value_start : pair.end].strip(" ,")
    in_label = [fact for fact in facts if fact.start < pair.value_start]
    in_value = facts[len(in_label) :]
    if pattern("yes").fullmatch(value):
        label = pair.label.removeprefix("是否")
        return in_label or [Fact("功能", label, passage.field, pair.start, pair.start + len(pair.label))]
    shares = [fact for fact in in_label if fact.share is not None]
    if shares or not value or pattern("unsaid").fullmatch(value) or pair.label == "品牌":
        return shares
    if pattern("part_labels").search(pair.label):
        in_value = [Fact(pair.label, passage.text[fact.start : fact.end], *fact[2:5]) for fact in in_value]
    elif pattern("material_labels").fullmatch(pair.label) and in_value:
        return in_value
    elif len(in_value) == 1 and in_value[0].value == value.replace(" ", ""):
        return [in_value[0]._replace(attribute=pair.label, entity=_attributes().get(pair.label) or in_value[0].entity)]
    if len(value) > 24 or find_denials(passage.text[pair.start : pair.end]):
        return in_value
    whole = Fact(pair.label, value, passage.field, pair.value_start, pair.end, _attributes().get(pair.label))
    return [whole, *(fact for fact in in_value if not fact.value[0].isdigit())]


def _spelt_out(denials: Sequence[Denial], passage: Passage) -> Iterator[Denied]:
    """Finish the word that a denial cuts short. 无线 and 不粘 are names in their own right, and deny nothing."""
    for start, end, cue, cue_start, is_warning in denials:
        end = max(
            [passage.is_edge.index(1, end), *(last for first, last, _ in passage.mentions if start <= first < end)]
        )
        is_named = any(first <= cue_start < start < last for first, last, _ in passage.mentions)
        if not is_named or not pattern("not_lacking").match(passage.text, cue_start):
            yield Denied(passage.text[start:end], cue.strip(" :#=?|") or "空", is_warning, passage.field, start, end)


def _consistent(facts: list[Fact], denied: list[Denied]) -> list[Fact]:
    """Drop repeats, what is denied elsewhere, and a title's material that the rest of the record qualifies."""
    qualified = {fact.attribute if fact.share is not None else fact.value for fact in facts if _is_minor(fact)}
    stated = [fact.value for fact in facts if fact.field == "attributes" and fact.attribute == MATERIAL]
    kept: dict[tuple[str, str], Fact] = {}
    for fact in facts:
        if denied and any(fact.value in each.value for each in denied):
            continue
        if fact.attribute in (MATERIAL, INGREDIENT) and fact.share is None:
            if fact.field == "title" and any(fact.value in each or each in fact.value for each in qualified):
                continue
            is_unconfirmed = stated and not any(fact.value[-1] in each or each in fact.value for each in stated)
            if fact.field == "title" and fact.attribute == MATERIAL and is_unconfirmed:
                continue
        key = fact.attribute, fact.value
        if key not in kept or fact.share is not None:
            kept[key] = fact
    return list(kept.values())


def _is_minor(fact: Fact) -> bool:
    return fact.attribute == "饰面" or (fact.share is not None and fact.share < MAJOR_SHARE)


def _named_groups(patterns: dict[str, str]) -> str:
    return "|".join(f"(?P<{name}>{any_of(text)})" for name, text in patterns.items())


@cache
def _suffixes() -> re.Pattern[str]:
    return re.compile(_named_groups(listed("suffixes")))


@cache
def _before_material() -> re.Pattern[str]:
    return re.compile(rf"(?:{_named_groups({name: listed(name) for name in ('imitation', 'veneer_before')})})\Z")


@cache
def _after_material() -> re.Pattern[str]:
    return re.compile(_named_groups({name: listed(name) for name in ("veneer_after", "part_after", "not_material")}))


@cache
def _asides(field: str) -> re.Pattern[str]:
    names = ("gift", "rival") if field == "title" else ("gift", "rival", "rival_in_prose")
    return re.compile("|".join(any_of(listed(name)) for name in names))


@cache
def _attributes() -> dict[str, Entity]:
    entities = glossary_entities("attribute").values()
    return {name.lower(): entity for entity in entities for name in (*entity.aliases, entity.name)}


@cache
def _units_of() -> dict[str, list[str]]:
    entities = glossary_entities("attribute")
    units = {entities[row["name"]].id: normalize(row.get("units", "")).split("|") for row in glossary_rows("attribute")}
    return {label: units[entity.id] for label, entity in _attributes().items()}


@cache
def _default_attributes() -> dict[str, str]:
    return {unit: attribute for attribute, units in listed("units").items() for unit in units.split()}


@cache
def _attribute_label() -> re.Pattern[str]:
    return re.compile(rf"({'|'.join(map(re.escape, _attributes()))})(?:[ :#=≥≤约为是]|[长高可]?达)*\Z")


@cache
def _quantity() -> re.Pattern[str]:
    units = {unit for units in _units_of().values() for unit in units if unit[:1].isalpha() or unit[:1] in "%°"}
    longest_first = sorted({*units, *_default_attributes()} - {""}, key=lambda unit: (-len(unit), unit))
    unit = "|".join([*map(re.escape, longest_first), f"{listed('count_units')}装?"])
    return re.compile(rf"\d(?<![\d.a-wyz-]\d)\d*(?:\.\d+)?(?:[x*×~-]{_NUMBER})* ?(?P<unit>{unit})(?![a-wyz])")
