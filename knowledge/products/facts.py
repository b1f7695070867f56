"""What a record says of the product itself, as against a gift, a rival or a lining, and what it denies."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter, itemgetter

from knowledge.entity import VAGUE, Entity
from knowledge.glossary import glossary_entities
from knowledge.products.labels import share_fact, with_labels
from knowledge.products.measures import NUMBER, attribute_named, measures
from knowledge.products.passages import Passage
from knowledge.products.record import INGREDIENT, MAJOR_SHARE, MATERIAL, Denied, Fact
from knowledge.products.wording import broader_kinds, listed, pattern
from knowledge.text.denial import Denial, find_denials
from knowledge.text.normalizing import any_of

_SHARE_AFTER = re.compile(rf"(?:含量)?[ (≥约]{{0,2}}({NUMBER}) ?%")
_SHARE_BEFORE = re.compile(rf"(?<![\d.])({NUMBER}) ?%[ 的]?\Z")
_OPENS_WITH_SHARE = re.compile(rf"(?:^|[:;。,])[^\d%:;。,]?{NUMBER} ?%[^;。]*\Z")
_NUMBER_FOLLOWS = re.compile(r"\D{0,2}\d")  # 续航 is then a label
_by_start, _attribute_of, _value_of = map(attrgetter, ("start", "attribute", "value"))


def read_facts(passages: Sequence[Passage], product_type: str, kind: str) -> tuple[list[Fact], list[Denied]]:
    """`passages` are the fields of one record, which sells `product_type`, of this broader kind."""
    facts: list[Fact] = []
    denied: list[Denied] = []
    for passage in passages:
        found = _words(passage, product_type, kind)
        found += measures(passage, kind)
        found += _colours(passage)
        found.sort(key=_by_start)
        if passage.field != "title":
            found = list(with_labels(found, passage, _attribute("material", MATERIAL, kind)))
        if denials := find_denials(passage.text):
            # A word may also start within a cue: 可机洗 in 不可机洗.
            ruled_out = {at for it in denials for at in range(min(it.cue_start + 1, it.start), it.end)}
            found = [fact for fact in found if fact.start not in ruled_out]
            denied += _spelt_out(denials, passage, product_type)
        if asides := set_aside(passage.field, passage.text):
            aside = {at for start, end in asides for at in range(start, end)}
            found = [fact for fact in found if fact.end - 1 not in aside]
        facts += found
    if denied or len(passages) > 1 or "%" in passages[0].text or "饰面" in map(_attribute_of, facts):
        facts = _consistent(facts, denied)
    if len(set(map(_value_of, facts))) < len(facts):
        facts = list({fact[:2]: fact for fact in reversed(facts)}.values())[::-1]
    return facts, denied


def set_aside(field: str, text: str) -> list[tuple[int, int]]:
    """Return the spans of a normalised field that speak of a gift or a rival."""
    return [aside.span() for aside in _asides(field).finditer(text)]


def is_qualified(fact: Fact) -> bool:
    """Tell whether a fact names a material only as a minor share, a veneer, an imitation or that of a small part."""
    is_imitation = fact.attribute == MATERIAL and pattern("imitation").match(fact.value)
    return _is_minor(fact) or bool(is_imitation or pattern("part_labels").search(fact.attribute))


def _words(passage: Passage, sold: str, broader_kind: str) -> list[Fact]:
    """Go from right to left, since a word describes the goods that follow it: 真皮 in 真皮沙发清洁剂."""
    field, text, mentions, is_edge = passage
    facts: list[Fact] = []
    others_start, suffixes = -1, _suffixes()
    for start, end, senses in reversed(mentions):
        word = text[start:end]
        entity = senses[0] if len(senses) == 1 else _sense(senses, sold)
        kind = entity.kind
        suffix = suffixes.match(text, end) if kind in ("product", "material", "style") else None
        if kind == "style" and suffix and suffix[0] == "金":  # 修身金扣 is slim, with gilt buttons
            suffix = None
        if suffix and is_edge[suffix.end()] and word + suffix[0] not in sold:
            if facts and facts[-1].start == end:  # the 清香 of 绿茶清香
                facts.pop()
            attribute = _attribute(kind, suffix.lastgroup, broader_kind)
            facts.append(Fact(attribute, word + suffix[0], field, start, suffix.end()))
        elif kind == "product" or sold.endswith(word):
            is_same = word[-1] == sold[-1:] or entity.parent == broader_kind or word in sold
            others_start = -1 if is_same else start
        elif end == others_start and kind in ("material", "function"):
            others_start = start
        elif kind in ("material", "part") and _is_of_the_host(passage, start, end, kind, sold, broader_kind):
            continue
        elif kind != "brand" and (whole := _longer_word(passage, start, end, entity, broader_kind)):
            facts.append(whole)
        elif word == "仿真" and (genuine := pattern("genuine").match(text, end - 1)):
            facts.append(Fact(MATERIAL, text[start : genuine.end()], field, start, genuine.end()))
        elif kind == "material":
            facts += _material(passage, start, end, entity, sold, broader_kind)
        elif kind == "function" and attribute_named(word) and _NUMBER_FOLLOWS.match(text, end):
            continue
        elif kind != "brand":
            facts.append(Fact(_attribute(kind, entity.parent, broader_kind), word, field, start, end, entity))
    return facts


def _is_of_the_host(passage: Passage, start: int, end: int, word_kind: str | None, sold: str, kind: str) -> bool:
    """Tell a material that the goods treat (玻璃贴膜), or a part of other goods (手机触摸屏, on a finger sleeve)."""
    if word_kind == "material":
        return bool(pattern("treats").match(passage.text, end))
    return bool(sold and passage.field == "title") and any(
        last == start
        and passage.text[first:last] not in sold
        and all(it.kind == "product" and it.parent not in (kind, VAGUE) for it in senses)
        for first, last, senses in passage.mentions
    )


def _longer_word(passage: Passage, start: int, end: int, entity: Entity, kind: str) -> Fact | None:
    """Return the fact that a name is cut from, with a stray character: 半哑光, 干湿两用, 仿皮草."""
    field, text, _, is_edge = passage
    if start and is_edge[start - 1] and is_edge[start]:
        word = text[start - 1 : end]
        is_function = entity.kind == "function" and entity.builtin
        known = glossary_entities("benefit").get(word) if is_function else None
        if known or (word[0] == "半" and entity.kind != "scene"):
            return Fact(_attribute(entity.kind, entity.parent, kind), word, field, start - 1, end, known)
    if entity.kind == "material" and end < len(text) and (cue := pattern("imitation").match(text, start)):
        imitated = text[cue.end() : end + 1]
        if imitated in glossary_entities("material") and cue.end() < end:
            return Fact(MATERIAL, text[start : end + 1], field, start, end + 1)
    return None


def _sense(senses: Sequence[Entity], sold: str) -> Entity:
    """A sense in brackets holds only for goods that its description names."""
    if sold and senses[0].builtin:
        for sense in senses:
            if sense.sense and sense.kind != "product" and sold[-2:] in (sense.description or ""):
                return sense
    return next((sense for sense in senses if not (sense.sense and sense.builtin)), senses[0])


@cache
def _attribute(word_kind: str | None, parent: str | None, broader_kind: str) -> str:
    """柠檬 is a flavour in food and a scent elsewhere, and what food is made of is an ingredient."""
    attribute = parent or listed("attributes").get(word_kind, "特点")
    if broader_kind in broader_kinds("edible", "for_pets"):
        return INGREDIENT if attribute == MATERIAL else attribute
    return "香型" if attribute == "口味" else attribute


def _material(passage: Passage, start: int, end: int, entity: Entity, sold: str, kind: str) -> list[Fact]:
    field, text, _, is_edge = passage
    fact = Fact(_attribute("material", entity.parent, kind), text[start:end], field, start, end, entity)
    before, after = _before_material().search(text, max(start - 2, 0), start), _after_material().match(text, end)
    if after and (not is_edge[after.end()] or after[0] in sold):
        after = None
    if before and before.lastgroup == "imitation":
        return [Fact(fact.attribute, text[before.start() : end], field, before.start(), end)]
    if before or (after and after.lastgroup == "veneer_after"):
        last = after.end() if after else end
        return [Fact("饰面", text[start:last], field, start, last)]
    if after:
        return [Fact(after[0], fact.value, field, start, after.end())] if after.lastgroup == "part_after" else []
    share = _share(text, start, end) if "%" in text else None
    return [fact if share is None else share_fact(fact.attribute, fact, share)]


def _share(text: str, start: int, end: int) -> float | None:
    before, after = _SHARE_BEFORE.search(text, max(start - 9, 0), start), _SHARE_AFTER.match(text, end)
    found = before if before and (not after or _OPENS_WITH_SHARE.search(text, max(start - 60, 0), start)) else after
    return float(found[1]) if found else None


def _colours(passage: Passage) -> Iterator[Fact]:
    """蓝牙 holds no colour."""
    for found in _colour().finditer(passage.text):
        start, end = found.span()
        before = bisect_left(passage.mentions, end, key=itemgetter(0))
        if passage.is_edge[start] and not (before and passage.mentions[before - 1][1] > start):
            yield Fact("颜色", found[0], passage.field, start, end)


def _spelt_out(denials: Sequence[Denial], passage: Passage, product_type: str) -> Iterator[Denied]:
    """Finish the word that a denial cuts short, and drop a cue that is only part of a word: 迫不及待, 无线."""
    field, text, mentions, is_edge = passage
    ends = {first: last for first, last, _ in mentions}
    for start, end, cue, cue_start, is_warning in denials:
        end = max(is_edge.index(1, end), *(ends.get(at, 0) for at in range(start, end)), 0)
        if len(cue) == 1 and start == cue_start + 1 and not is_warning:
            is_named = start in ends or ends.get(cue_start, 0) > start
            is_word = is_edge[start] or is_named or pattern("lackable").fullmatch(text, start, end)
            if not (is_edge[cue_start] and is_word) or pattern("not_lacking").match(text, cue_start):
                continue
            if text.endswith(product_type, start + 1, end):  # 不加绒卫衣 lacks the 加绒 alone
                end -= len(product_type)
        yield Denied(text[start:end], cue.strip(" :#=?|") or "空", is_warning, field, start, end)


def _consistent(facts: list[Fact], denied: list[Denied]) -> list[Fact]:
    """Drop what is denied elsewhere, and a title's material that the rest of the record qualifies or contradicts."""
    minor = {fact.value if fact.share is None else fact.attribute for fact in facts if _is_minor(fact)}
    stated = {fact.value for fact in facts if fact.field == "attributes" and fact.attribute == MATERIAL}
    lacking = "\n".join({each.value for each in denied})

    def is_doubtful(fact: Fact) -> bool:
        if fact.field != "title" or fact.share is not None or fact.attribute not in (MATERIAL, INGREDIENT):
            return False
        is_confirmed = any(fact.value[-1] in each or each in fact.value for each in stated)
        is_minor = any(fact.value in each or each in fact.value for each in minor)
        return is_minor or (fact.attribute == MATERIAL and bool(stated) and not is_confirmed)

    return [fact for fact in facts if not (is_doubtful(fact) or (fact.value.removeprefix("可") or "可") in lacking)]


def _is_minor(fact: Fact) -> bool:
    return fact.attribute == "饰面" or (fact.share is not None and fact.share < MAJOR_SHARE)


def _named_groups(patterns: dict[str, str]) -> str:
    return "|".join(f"(?P<{name}>{any_of(text)})" for name, text in patterns.items())


@cache
def _colour() -> re.Pattern[str]:
    return pattern("colour", f"(?={listed('colour_openings')}){{}}")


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
    either = "|".join(any_of(listed(name)) for name in names)
    return re.compile(f"(?={listed('aside_openings')})(?:{either})" if field == "title" else either)
