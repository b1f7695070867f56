"""The values that each control accepts, by their names."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from kgcopy.copywriting.request import ASPECTS, Controls
from kgcopy.guard.law import LIST_FILE, Law
from kgcopy.runtime.models import DEFAULT_WRITER, Folders
from kgcopy.runtime.options import check_known
from kgcopy.writer.config import KINDS
from kgcopy.writer.names import learned_codes, read_blueprint, writers
from knowledge.entity import Entity
from knowledge.glossary import glossary_entities
from knowledge.text.normalizing import normalize
from warehouse.errors import InputError

LEARNED = ("aspect", "user", "category")
LETTERS = dict(zip("abc", ASPECTS, strict=True))  # as KOBE's own data codes the aspects
LONGEST_STYLE = 8


def find_writer(stages: Folders, name: str) -> Path | None:
    """A workspace with no pairs has no default writer, and composes copy without one."""
    known = writers(stages)
    check_known("writer", name, {DEFAULT_WRITER: None} | known)
    return known.get(name)


def known_controls(stages: Folders, name: str) -> dict[str, list[str]]:
    learned, known = _learned(find_writer(stages, name)), writers(stages)
    styles = [word for word, entity in _styles().items() if entity.points and word == entity.name]
    return {
        "writer": [DEFAULT_WRITER, *(it for it, folder in known.items() if folder != known.get(DEFAULT_WRITER))],
        "aspect": list(learned["aspect"] or ASPECTS),
        "user": list(learned["user"]),
        "category": list(learned["category"]),
        "kind": list(KINDS),
        "style": styles,
    }


def checked(request: Controls, writer: Path | None, law: Law) -> Controls:
    """Return the request with each control under its name, once all are known to be possible."""
    learned = _learned(writer) if request.aspect or request.user or request.category else {}
    aspect, user = _name(request.aspect, learned.get("aspect", {})), _name(request.user, learned.get("user", {}))
    aspect = aspect if aspect in learned.get("aspect", ()) else LETTERS.get(aspect or "", aspect)
    if aspect:
        check_known("aspect", aspect, {*learned["aspect"]} if request.is_free else {**learned["aspect"], **ASPECTS})
    if user and (request.is_free or not is_audience(user)):
        check_known("user", user, learned["user"] or ([] if request.is_free else ["学生", "上班族", "情侣"]))
    if request.category and writer:
        check_known("category", request.category, learned["category"])
    styles = tuple(map(normalize, request.style))
    if not request.raw and (phrase := law.breach(normalize("、".join([request.template or "", *styles])))):
        raise InputError(
            f"Advertising may not say {phrase}. Take it out, or allow it with a line !{phrase} in the workspace's "
            f"{LIST_FILE}."
        )
    for style in styles:
        if not (style_entity(style) or _is_writable(style, writer)):
            raise InputError(
                f"There is no style {style!r}. Give a style, an occasion or an audience, such as 复古, 年货 or 学生. "
                "`kgcopy controls` lists more."
            )
    return replace(request, aspect=aspect, user=user, style=styles)


def code_of(control: str, name: str | None, writer: Path | None) -> str | None:
    """Return what the writer's pairs called an aspect or a user."""
    return name and _learned(writer)[control].get(name)


def style_entity(word: str) -> Entity | None:
    return _styles().get(word)


def is_audience(word: str) -> bool:
    return word in glossary_entities("audience")


def _name(value: str | None, codes: Mapping[str, str]) -> str | None:
    return value if value in codes else next((name for name, code in codes.items() if code == value), value)


def _is_writable(word: str, writer: Path | None) -> bool:
    if not (writer and 2 <= len(word) <= LONGEST_STYLE):
        return False
    vocabulary = read_blueprint(writer)["vocabulary"]
    return word in vocabulary["words"][: vocabulary["writable"]]


@cache
def _styles() -> dict[str, Entity]:
    looks = [entity for entity in glossary_entities("style").values() if entity.parent == "风格"]
    entities = [*glossary_entities("scene").values(), *glossary_entities("audience").values(), *looks]
    aliases = {alias.lower(): entity for entity in entities for alias in entity.aliases}
    return aliases | {entity.name.lower(): entity for entity in entities}


@lru_cache(8)
def _learned(writer: Path | None) -> dict[str, dict[str, str]]:
    """Return each control's values: the name, and the code that the writer knows it by."""
    if not writer:
        return {control: {} for control in LEARNED}
    learned = {control: {code: code for code in learned_codes(writer, control)} for control in LEARNED}
    if set(learned["aspect"]) <= set(LETTERS):
        learned["aspect"] = {LETTERS[code]: code for code in sorted(learned["aspect"])}
    users: dict[str, str] = {}
    for code in learned["user"]:
        words = read_blueprint(writer)["leanings"].get(f"user={code}", {}) if code.isdigit() else {}
        users[next((word for word in _telling(words) if word not in users), code)] = code
    return learned | {"user": users}


def _telling(leanings: Mapping[str, float]) -> list[str]:
    """A numbered group of shoppers is named for the goods, scene or audience that its copy most leans to."""
    kinds = [glossary_entities(kind) for kind in ("product", "scene", "audience")] if leanings else []
    words = (word for word, leaning in leanings.items() if leaning > 0 and any(word in kind for kind in kinds))
    return sorted(words, key=lambda word: -leanings[word])
