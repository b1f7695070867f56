"""Labelled values, such as 面料:棉. A label says what its value is, and is no fact itself unless its answer is yes."""

import re
from collections.abc import Iterator

from knowledge.products.measures import NUMBER, attribute_named
from knowledge.products.passages import Passage
from knowledge.products.record import MAJOR_SHARE, MATERIAL, Fact
from knowledge.products.wording import pattern
from knowledge.text.denial import find_denials

LONGEST_VALUE = 24  # characters; more is prose, whose own words give its facts

_LABEL = r"[^\s,;。:#=*|]{1,12}"
_VALUE = rf"(?:(?![\s,]{_LABEL}[:#=])[^;。|*]|\*(?=\d))*"
_PAIR = re.compile(rf"(?<![^\s,;。*|])(?P<label>{_LABEL}) ?[:#=](?<!\d:)(?!//) ?(?P<value>{_VALUE})")
_NAME = r"(?P<name>[一-鿿a-z]{1,8})"
_SHARE_FOLLOWS = re.compile(rf"{_NAME}[ (≥约]{{0,2}}(?P<share>{NUMBER}) ?%")
_SHARE_LEADS = re.compile(rf"(?P<share>{NUMBER}) ?% ?{_NAME}")
_PERCENT = re.compile(rf"[≥约]?({NUMBER}) ?%")


def with_labels(facts: list[Fact], passage: Passage, made_of: str) -> Iterator[Fact]:
    """`facts` are those of the passage's words, in order. `made_of` is the attribute of its materials."""
    at = 0
    for pair in _PAIR.finditer(passage.text):
        first = at
        while at < len(facts) and facts[at].start < pair.end():
            at += 1
        yield from (fact for fact in facts[first:at] if fact.start < pair.start())
        yield from _labelled([fact for fact in facts[first:at] if fact.start >= pair.start()], pair, passage, made_of)
    yield from facts[at:]


def share_fact(attribute: str, fact: Fact, share: float) -> Fact:
    """A minor share is not what the product is made of, so the material becomes the attribute: 桑蚕丝 3%."""
    if share < MAJOR_SHARE:
        return Fact(fact.value, f"{share:g}%", fact.field, fact.start, fact.end, None, share)
    return fact._replace(attribute=attribute, share=share)


def _labelled(facts: list[Fact], pair: re.Match[str], passage: Passage, made_of: str) -> list[Fact]:
    label, value, (start, end) = pair["label"], pair["value"].strip(" ,"), pair.span("value")
    in_label = [fact for fact in facts if fact.start < start]
    in_value = facts[len(in_label) :]
    whole = Fact(label, value, passage.field, start, end, attribute_named(label))
    if pattern("yes").fullmatch(value):
        return in_label or [Fact("功能", label.removeprefix("是否"), passage.field, *pair.span("label"))]
    if not value or pattern("unsaid").fullmatch(value) or label == "品牌":
        return []
    if (percent := _PERCENT.fullmatch(value)) and not whole.entity and not pattern("rates").search(label):
        named = Fact(made_of, label.removesuffix("含量"), passage.field, *pair.span("label"))
        return [share_fact(made_of, _explained(named, in_label), float(percent[1]))]
    is_whole = len(value) <= LONGEST_VALUE and not find_denials(pair[0])
    if pattern("part_labels").search(label):
        return [whole._replace(entity=None)] if is_whole else []
    if pattern("material_labels").fullmatch(label):
        return _materials(in_value, whole._replace(attribute=made_of), is_whole)
    if len(in_value) == 1 and in_value[0].value == value.replace(" ", ""):
        return [in_value[0]._replace(attribute=label, entity=whole.entity or in_value[0].entity)]
    return [whole, *(fact for fact in in_value if not fact.value[0].isdigit())] if is_whole else in_value


def _materials(facts: list[Fact], whole: Fact, is_whole: bool) -> list[Fact]:
    """In 97%棉3%氨纶 each share leads its material, and in 棉97%氨纶3% it follows."""
    shares = (_SHARE_LEADS if whole.value[0].isdigit() else _SHARE_FOLLOWS).finditer(whole.value)
    found = []
    for each in shares:
        start, end = (whole.start + at for at in each.span("name"))
        named = _explained(Fact(whole.attribute, each["name"], whole.field, start, end), facts)
        found.append(share_fact(whole.attribute, named, float(each["share"])))
    words = [fact for fact in facts if not fact.value[0].isdigit() or fact.attribute == MATERIAL]
    if found:
        return found
    is_named = any(fact.attribute in (whole.attribute, "饰面") for fact in words)
    return words if is_named or not is_whole else [whole._replace(entity=None), *words]


def _explained(fact: Fact, words: list[Fact]) -> Fact:
    return fact._replace(entity=next((word.entity for word in words if word.value == fact.value), None))
