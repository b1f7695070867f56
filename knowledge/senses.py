"""What is known about each sense of a name before any title is read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from knowledge.names import name_key
from knowledge.segmenter import Segmenter
from knowledge.word_lists import word_lists

CHARACTERS_READ = 300  # of a description; further on, an encyclopedia drifts to other subjects
ENCYCLOPEDIC = 60  # characters; a shop's own descriptions are shorter, and are taken on trust
AGREEMENT = 2  # clues that an encyclopedia must share with the glossary to mean the same thing

_CLUE = re.compile(r"(?=([\u4e00-\u9fff]{2}))|([a-z]{3,})")


@dataclass(frozen=True)
class Sense:
    entity_id: str
    kind: str | None
    builtin: bool
    clues: frozenset[str]  # of its description, less those of the name itself
    twin: int | None  # for a user's entity, which of the name's senses is the glossary's entry for the same thing
    needs_support: bool  # the name alone is not enough: something else in the title must point to this sense


def clues_in(words: Iterable[str]) -> frozenset[str]:
    """Return the character pairs and Latin runs in `words`, so that 手机壳 and 智能手机 have 手机 in common."""
    return frozenset(pair or run for pair, run in _CLUE.findall(" ".join(words))) - _uninformative()


@cache
def _uninformative() -> frozenset[str]:
    return frozenset(word_lists("linking")["uninformative"].split())


def weigh_senses(key: str, entities: list[dict[str, Any]], segmenter: Segmenter) -> list[Sense]:
    """Return a sense for each of the entities that go by the name `key`, the glossary's first."""
    named_in_glossary = any(entity["builtin"] and name_key(entity["name"]) == key for entity in entities)
    glossary_entries = [
        entity
        for entity in entities
        if entity["builtin"] and (name_key(entity["name"]) == key or not named_in_glossary)  # a name beats an alias
    ]
    glossary = [
        Sense(entity["id"], entity["kind"], True, _clues_of(entity, key, segmenter), None, bool(entity["sense"]))
        for entity in glossary_entries
    ]
    return glossary + [_weigh_users(key, entity, glossary, segmenter) for entity in entities if not entity["builtin"]]


def _clues_of(entity: dict[str, Any], key: str, segmenter: Segmenter) -> frozenset[str]:
    text = f"{entity['sense'] or ''} {entity['description'][:CHARACTERS_READ]}"
    return clues_in(segmenter.cut(text)) - clues_in([key])


def _weigh_users(key: str, entity: dict[str, Any], glossary: list[Sense], segmenter: Segmenter) -> Sense:
    clues = _clues_of(entity, key, segmenter)
    is_brand = entity["kind"] == "brand"
    likeness = [
        len(clues & sense.clues)
        + AGREEMENT * (is_brand and sense.kind == "brand")
        - (is_brand and sense.kind != "brand")
        for sense in glossary
    ]
    is_ambiguous = any(sense.needs_support for sense in glossary)
    is_everyday = bool(glossary) or segmenter.is_everyday(key) or len(key) == 1 or (key.isascii() and len(key) <= 3)
    is_trusted = len(entity["description"]) <= ENCYCLOPEDIC and not entity["sense"] and name_key(entity["name"]) == key

    twin = None
    if glossary and max(likeness) >= (1 if is_ambiguous else 0 if is_trusted else AGREEMENT):
        twin = likeness.index(max(likeness))
    if twin is not None:
        return Sense(entity["id"], glossary[twin].kind, False, clues, twin, glossary[twin].needs_support)
    is_doubtful = len(key) == 1 or (is_everyday and not is_trusted)
    return Sense(entity["id"], entity["kind"], False, clues, None, is_doubtful)
