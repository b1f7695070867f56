"""A product's selling points: the facts of its record, each with the ways to name it and what it means for the shopper.

Knowledge explains a fact that the record has, and never adds one.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from kgcopy.phrasing import forms
from kgcopy.phrasing.figures import figure_points
from kgcopy.phrasing.product import Product
from kgcopy.phrasing.purpose import SHORT_TITLE
from kgcopy.phrasing.stated import is_page_text, stated_clauses
from knowledge.entity import Entity
from knowledge.products.reader import prose
from knowledge.products.record import Fact
from knowledge.text.normalizing import normalize

GOODS, DESIGN, MATERIAL, FUNCTION, FIGURE, USE = "goods", "design", "material", "function", "figure", "use"  # roles
WEIGHTS = {FIGURE: 1.3, FUNCTION: 1.0, MATERIAL: 1.05, DESIGN: 0.95, GOODS: 0.8, USE: 0.55}
STATED = 0.6  # the seller took the trouble to state it outside the title
UNEXPLAINED, WEAK, WELL_WORDED, OWN_KNOWLEDGE, PER_CHARACTER = -0.5, -0.35, 0.25, 0.5, 0.04
COMMON, ON_A_PAGE = -0.2, -0.95
LONGEST_VALUE = 12  # characters of an attribute that still read as one phrase
SELF_EXPLAINING = 13  # characters of a seller's own words, which then need no reason added

_ONE_OF_SEVERAL = ("风格", "图案", "颜色", "形状", "口味", "香型")  # a second adds nothing, or names another variant
_LABEL = re.compile(r"([^\s,;。:#=*|\"'{]+)[\"']? ?[:#=] ?[\"']?\Z")
_PHRASE = re.compile(r"[\w.·%+°/*×~ -]+")


@dataclass(frozen=True)
class Point:
    fact: str  # in the record's own words
    field: str
    role: str
    phrases: Sequence[str]  # ways to name the fact in a sentence
    reasons: Sequence[str]  # what it means for the shopper, the most particular first
    entity: Entity | None  # whose selling points the reasons are
    is_stated: bool = False  # set down by the seller apart from the title, and so worth saying even with no reason
    weight: float = 0

    def is_whole(self, reason: str) -> bool:
        """Whether the reason names the fact itself, and so needs no phrase before it."""
        return not self.phrases or self.fact.lower() in reason.lower()


def selling_points(product: Product) -> list[Point]:
    """Return the product's points, the best first. One of them may say what such goods are for."""
    facts = product.own_facts
    by_field = {field: [fact for fact in facts if fact.field == field] for field in ("title", "attributes", "details")}
    found = [
        *_of_goods(product),
        *_of_words(product, by_field["title"]),
        *_of_attributes(product, by_field["attributes"]),
        *_of_details(product, by_field["details"]),
    ]
    return list(_distinct(sorted(map(_weighed, found), key=lambda point: -point.weight)))


def _of_goods(product: Product) -> Iterator[Point]:
    if not product.type:
        return
    after = product.reading.title.split(product.type)[1:]
    if product.reading.is_edible and any(map(forms.pattern("ground").match, after)):  # 海苔碎 comes in no sheets
        return
    alike = forms.by_ending(product.type, product.kind) if product.is_ordinary else None
    for entity in filter(None, [product.goods, alike]):
        is_same = entity.name.lower() in (product.type, product.reading.canonical)  # 泳帽 meets no 帽子's need
        if reasons := [it for it in _reasons(product, entity) if is_same or "？" not in it]:
            yield Point(product.spelt(product.type, "title"), "title", GOODS, (), reasons, entity)
            return


def _of_words(product: Product, facts: Iterable[Fact]) -> Iterator[Point]:
    """Words in a title or on a page count only where knowledge explains them."""
    for fact in facts:
        word, entity = product.spelt(fact.value, fact.field), fact.entity
        if fact.value[0].isdigit() and (reasons := _of_figure(product, fact.attribute, fact.value)):
            yield Point(word, fact.field, FIGURE, [_labelled(fact.attribute, word)], reasons, entity, True)
        elif entity and not _is_vague(fact) and (reasons := _reasons(product, entity)):
            role = _role(entity)
            phrases = [f"适合{word}"] if role == USE else forms.phrases(word, entity, product.kind)
            is_stiff = not forms.has_form(word, entity) and not any(word in reason for reason in reasons)
            yield Point(word, fact.field, role, phrases, reasons, entity, weight=WEAK * (is_stiff and entity.builtin))


def _of_attributes(product: Product, facts: Sequence[Fact]) -> Iterator[Point]:
    text = normalize(product.record.attributes or "")
    for inside in _touching(facts):
        yield from _of_attribute(product, inside, text)
    for denied in product.reading.denied:
        if denied.field != "details" and not denied.is_warning and denied.value in forms.words("unwanted"):
            words = f"不含{denied.value}" if denied.cue == "不含" else f"无{denied.value}"
            yield Point(words, "attributes", MATERIAL, [words], (), None, True)


def _of_attribute(product: Product, inside: Sequence[Fact], text: str) -> Iterator[Point]:
    """`inside` has the facts of one value in `text`."""
    first, end = inside[0], max(fact.end for fact in inside)
    value = first.value if end == first.end else text[first.start : end]
    found = _LABEL.search(text, max(0, first.start - 20), first.start)
    label = found[1] if found else first.attribute
    is_part = (first.share or 100) < 100 or (re.match("[、,+/]", text[end:]) and re.search(r"\d", value))  # one layer
    if is_part or forms.pattern("clerical").search(label) or not _is_one_value(value):
        return
    is_plain = not found or forms.pattern("plain_labels").search(label)
    if is_plain and first.entity and len(inside) == 1:
        points = _of_words(product, inside)
        yield from (replace(point, is_stated=point.role not in (DESIGN, USE)) for point in points)
    elif found and not forms.pattern("empty_values").fullmatch(value):
        word = product.spelt(value, "attributes")
        point = _explained(product, word, _labelled(label, word), "attributes", f"{label} {first.attribute}", inside)
        can_stand = (
            len(word) > 1 and "%" not in word and (not is_plain or forms.pattern("telling_labels").search(label))
        )
        if point.reasons or can_stand:
            yield point


def _of_details(product: Product, facts: Sequence[Fact]) -> Iterator[Point]:
    details = product.record.details or ""
    if is_page_text(details):
        text = prose(details)
        featured = (fact for fact in facts if fact.entity and _is_featured(fact, fact.entity, text))
        yield from (replace(it, is_stated=False, weight=it.weight + ON_A_PAGE) for it in _of_words(product, featured))
        return
    for words in stated_clauses(details):
        key = normalize(words)
        inside = [fact for fact in facts if fact.value in key]
        if len(words) >= SELF_EXPLAINING and not inside:  # a story or a slogan
            continue
        point = _explained(product, words, words, "details", key, inside)
        yield replace(point, reasons=()) if len(words) >= SELF_EXPLAINING else point


def _is_featured(fact: Fact, entity: Entity, page: str) -> bool:
    """A page also lists options and labels. What it sells on is a function, or a word before 设计 or 面料."""
    is_function = _role(entity) == FUNCTION and len(fact.value) > 2 and not entity.points_for(None)  # for any goods
    return is_function or bool(forms.pattern("featured").match(page, fact.end))


def _explained(product: Product, words: str, phrase: str, field: str, label: str, inside: Sequence[Fact]) -> Point:
    """Explain the seller's words by their figure, or else by the most telling entity in them."""
    if reasons := _of_figure(product, label, words):
        return Point(words, field, FIGURE, [phrase], reasons, inside[0].entity if inside else None, True)
    entities = [fact.entity for fact in inside if fact.entity and not _is_vague(fact)]
    entities.sort(key=lambda entity: (entity.name in forms.words("weak"), -len(entity.name), _role(entity) != FUNCTION))
    for entity in entities:
        is_bare = phrase.lower() == entity.name.lower()
        if reasons := [reason for reason in _reasons(product, entity) if is_bare or entity.name not in reason]:
            return Point(words, field, _role(entity), [phrase], reasons, entity, True)
    role = FIGURE if words[0].isdigit() else MATERIAL if forms.pattern("material_labels").search(label) else FUNCTION
    return Point(words, field, role, [phrase], (), None, True)


def _reasons(product: Product, entity: Entity) -> list[str]:
    """Return the points of the narrowest scope that has any: the type, the broader kind, or all goods."""
    general = entity.points_for(None)
    for scope in (
        entity.points_for(product.usual_type),
        entity.points_for(None, None if product.recast else product.kind),
    ):
        if scoped := [point for point in scope if point not in general]:
            return list(filter(product.may_say, scoped))
    return list(filter(product.may_say, general)) if _holds_of_any_goods(product, entity) else []


def _holds_of_any_goods(product: Product, entity: Entity) -> bool:
    """Unscoped functions are those of devices, not of clothes, and a long title's parts are often its host's."""
    if not entity.builtin or entity.kind == "product":
        return True
    is_hosts = entity.kind == "part" and len(entity.name) <= 2 and len(product.reading.title) > SHORT_TITLE
    is_of_a_device = entity.kind == "function" and product.kind in ("服装", "内衣", "鞋靴")
    return not (is_hosts or is_of_a_device or entity.name in forms.words("weak"))


def _of_figure(product: Product, attribute: str, value: str) -> list[str]:
    return list(filter(product.may_say, figure_points(attribute, value, product.usual_type, product.kind)))


def _labelled(label: str, value: str) -> str:
    """Chinese puts a value before its label: 45N·m扭矩, 铝合金车架."""
    if label[-1] in value or (len(label) > 2 and label[-2:] in value):
        return value
    for labels, form in forms.table("labelled").items():
        if re.fullmatch(labels, label) and (value[0].isdigit() or "装" not in form):
            return form.format(value).replace("装装", "装")
    if forms.pattern("plain_labels").search(label) and not value[0].isdigit():
        return value
    return value + label if len(value) <= 8 and len(label) <= 3 else label + value


def _role(entity: Entity) -> str:
    if entity.kind in ("scene", "audience"):
        return USE
    if entity.kind == "material" or entity.parent in ("口味", "香型"):
        return MATERIAL
    is_worn = entity.kind == "part" and any(point.startswith("服装") for point in entity.points or ())
    return (
        DESIGN if entity.kind == "style" or is_worn or entity.name.startswith(("显", "遮", "露", "减龄")) else FUNCTION
    )


def _is_vague(fact: Fact) -> bool:
    return fact.value in forms.words("vague") and bool(fact.entity and fact.entity.builtin)


def _is_one_value(value: str) -> bool:
    return len(value) <= LONGEST_VALUE and bool(_PHRASE.fullmatch(value)) and not re.search("[一-鿿][ /]", value)


def _touching(facts: Sequence[Fact]) -> Iterator[list[Fact]]:
    """Group the facts that overlap or adjoin, as 头层 and 牛皮 do, the widest first."""
    group: list[Fact] = []
    for fact in sorted(facts, key=lambda fact: (fact.start, -fact.end)):
        if group and fact.start > max(each.end for each in group):
            yield group
            group = []
        group.append(fact)
    if group:
        yield group


def _weighed(point: Point) -> Point:
    entity = point.entity
    weight = point.weight + WEIGHTS[point.role] + STATED * (point.field != "title") + UNEXPLAINED * (not point.reasons)
    if point.role != GOODS:
        weight += (
            COMMON * (point.fact in forms.words("common"))
            + WEAK * _is_weak(point)
            + PER_CHARACTER * min(len(point.fact), 5)
        )
        weight += WELL_WORDED * any(map(point.is_whole, point.reasons))
    return replace(point, weight=weight + OWN_KNOWLEDGE * bool(entity and not entity.builtin))


def _is_weak(point: Point) -> bool:
    return point.fact in forms.words("weak") or bool(point.entity and point.entity.parent in ("风格", "颜色", "形状"))


def _distinct(points: Iterable[Point]) -> Iterator[Point]:
    said, topics = list[str](), set[str]()
    for point in points:
        words, own = point.fact.lower(), _topics(point)
        if point.role == GOODS:
            yield point
        elif topics.isdisjoint(own) and not any(words in each or each in words for each in said):
            said.append(words)
            topics.update(own)
            yield point


def _topics(point: Point) -> list[str]:
    """Return what the point is about. A copy has one point on each, and so one mood or use, and one weak detail."""
    entity, topics = point.entity, [*forms.lines_with("alike", point.fact.lower())]
    if entity and point.role != FIGURE:
        is_one_of_several = entity.parent in _ONE_OF_SEVERAL or (entity.parent == "材质" and point.field == "title")
        topics.append(str(entity.parent) if is_one_of_several else entity.id)
    if point.role == USE or (entity and entity.parent == "风格"):
        topics.append(USE)
    elif _is_weak(point) and not point.is_stated:
        topics.append("weak")
    return topics
