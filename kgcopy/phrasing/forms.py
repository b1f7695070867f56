"""The grammar of copy: how a fact is named, and which measure word and verb its goods take."""

import re
from functools import cache, lru_cache
from typing import Any

from knowledge.entity import Entity, entity_id
from knowledge.products.wording import broader_kinds
from knowledge.text.normalizing import any_of
from warehouse.resources import shipped_rows, shipped_toml

CONSUMED = "edible for_the_body 清洁用品 纸品 宠物食品"
STANDS_ALONE = 4  # characters; a function this long is a phrase already


def table(name: str) -> Any:
    return shipped_toml(__package__, "forms.toml")[name]


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(table(name).lower().split())


@cache
def pattern(name: str) -> re.Pattern[str]:
    return compiled(table(name))


@lru_cache(10_000)
def lines_with(name: str, word: str) -> list[str]:
    return [line for line in table(name) if word in line.split()]


def phrases(word: str, entity: Entity, kind: str | None) -> list[str]:
    """Return the ways to name a feature of goods of this broader kind: 高腰版型, 支持快充, 选用实木."""
    if form := _by_word("functions").get(word.lower()):
        return [form.format(word)]
    parent = (
        "part"
        if entity.kind == "part"
        else entity.parent or {"material": "材质", "style": "风格"}.get(entity.kind or "")
    )
    for rule in table("phrases"):
        if _fits(rule, word, parent, kind):
            return [form.format(word) for form in rule["forms"]]
    if len(word) >= STANDS_ALONE or pattern("predicative").match(word):
        return [word]
    return [form.format(word) for form in table("default")["consumed" if is_of(kind, CONSUMED) else "made"]]


def has_form(word: str, entity: Entity) -> bool:
    """Whether the word's part in a sentence is known. 温暖设计, made by the default, is stiff."""
    is_listed = word.lower() in _by_word("functions") or pattern("predicative").match(word)
    return entity.kind not in ("function", "benefit") or len(word) > 2 or bool(is_listed)


def in_style(word: str, entity: Entity | None, kind: str | None) -> tuple[str, str]:
    """Return a frame around the product's name, and a closing clause, for a style, an occasion or an audience."""
    sort = entity.kind if entity else "style"
    rule = next(rule for rule in table("asked") if _fits(rule, word, sort, kind))
    frame, closing = (rule[name].replace("{word}", word).replace("{verb}", verb(kind)) for name in ("frame", "closing"))
    return frame, closing


def is_of(kind: str | None, kinds: str) -> bool:
    """`kinds` lists broader kinds and groups of them, such as edible."""
    return kind in _kinds(kinds)


def by_ending(product_type: str, kind: str | None) -> Entity | None:
    """Return what is true of all goods of this kind whose name ends so, for a type that knowledge lacks."""
    endings = _endings().get(kind or "", {})
    return next((endings[product_type[at:]] for at in range(len(product_type)) if product_type[at:] in endings), None)


def goods_entity(name: str, sense: str | None, point: str) -> Entity:
    """Return a stand-in for goods that knowledge lacks, with one selling point."""
    return Entity(entity_id(name, sense, builtin=True), name, sense, "product", None, (), True, None, points=[point])


def measure_word(product_type: str, kind: str | None) -> str:
    measures = {} if is_of(kind, "edible") else _by_word("measures")
    endings = (product_type[start:] for start in range(len(product_type)))
    return next((measures[key] for key in (*endings, kind) if key in measures), "款")


def verb(kind: str | None) -> str:
    return _by_word("verbs").get(kind or "", "用")


def _fits(rule: dict[str, Any], word: str, parent: str | None, kind: str | None) -> bool:
    return (
        ("parent" not in rule or parent in rule["parent"].split())
        and ("for" not in rule or kind in _kinds(rule["for"]))
        and ("word" not in rule or bool(compiled(rule["word"]).search(word)))
        and not ("not" in rule and compiled(rule["not"]).search(word))
    )


@cache
def _kinds(names: str) -> frozenset[str]:
    return frozenset(kind for name in names.split() for kind in (broader_kinds(name) if name.isascii() else [name]))


@cache
def _by_word(name: str) -> dict[str, str]:
    return {word: form for form, listed in table(name).items() for word in listed.lower().split()}


def clashes(text: str) -> re.Pattern[str] | None:
    """Return what may not be said of a record with this text: 锁骨 of a man's shirt, 天热 of a winter coat."""
    rules = (rule for rule in table("clashes") if compiled(rule["has"]).search(text))
    nevers = [rule["never"] for rule in rules if not ("lacks" in rule and compiled(rule["lacks"]).search(text))]
    return compiled(" ".join(nevers)) if nevers else None


@lru_cache(2_000)  # some are made of a record's warnings
def compiled(patterns: str) -> re.Pattern[str]:
    return re.compile(any_of(patterns), re.IGNORECASE)


@cache
def _endings() -> dict[str, dict[str, Entity]]:
    endings: dict[str, dict[str, Entity]] = {}
    for row in shipped_rows(__package__, "endings.tsv"):
        for name in row["endings"].split("|"):
            endings.setdefault(row["kind"], {})[name] = goods_entity(name, row["kind"], row["point"])
    return endings
