"""What is known about each sense of a name before any title is read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from knowledge.linking.names import name_key
from knowledge.text.segmenter import Segmenter
from warehouse.resources import shipped_toml

CHARACTERS_READ = 300  # of a description; further on, an encyclopedia drifts to other subjects
# A shop's own note is short and is taken on trust. An encyclopedia's article is long, often about something else,
# and must prove itself: by one clue shared with the glossary for each 50 characters, up to two.
CHARACTERS_PER_DOUBT = 50
AGREEMENT = 2

_CLUE = re.compile(r"(?=([\u4e00-\u9fff]{2}))|([a-z]{3,})")


@dataclass(frozen=True)
class Sense:
    entity_id: str
    kind: str | None
    builtin: bool
    clues: frozenset[str]  # of its description, less those of the name itself
    twin: int | None  # for a user's entity, the place among the name's senses of the glossary entry that it replaces
    support: int  # clues in the title that must point to this sense, where the name alone is not enough


def _clues_in(words: Iterable[str]) -> frozenset[str]:
    """Return the character pairs and Latin runs in `words`, so that 手机壳 and 智能手机 have 手机 in common."""
    return frozenset(pair or run for pair, run in _CLUE.findall(" ".join(words))) - _uninformative()


@cache
def _uninformative() -> frozenset[str]:
    return frozenset(shipped_toml("knowledge.linking", "linking.toml")["uninformative"].split())


def weigh_senses(key: str, entities: list[dict[str, Any]], segmenter: Segmenter) -> list[Sense]:
    """Return a sense for each of the entities that go by the name `key`, the glossary's first."""
    named_in_glossary = any(entity["builtin"] and name_key(entity["name"]) == key for entity in entities)
    glossary_entries = [
        entity
        for entity in entities
        if entity["builtin"] and (name_key(entity["name"]) == key or not named_in_glossary)  # a name beats an alias
    ]
    glossary = [
        Sense(entity["id"], entity["kind"], True, _clues_of(entity, key, segmenter), None, 1 if entity["sense"] else 0)
        for entity in glossary_entries
    ]
    return glossary + [_weigh_users(key, entity, glossary, segmenter) for entity in entities if not entity["builtin"]]


def _clues_of(entity: dict[str, Any], key: str, segmenter: Segmenter) -> frozenset[str]:
    text = f"{entity['sense'] or ''} {entity['description'][:CHARACTERS_READ]}"
    return _clues_in(segmenter.cut(text)) - _clues_in([key])


def has_several_meanings(senses: list[Sense]) -> bool:
    """Whether the glossary marks the name as ambiguous, by giving it a sense in brackets."""
    return any(sense.builtin and sense.support for sense in senses)


def _weigh_users(key: str, entity: dict[str, Any], glossary: list[Sense], segmenter: Segmenter) -> Sense:
    clues, kind = _clues_of(entity, key, segmenter), entity["kind"]
    doubt = _doubt(entity)
    likeness = [len(clues & sense.clues) + _kinship(kind, sense.kind) for sense in glossary]
    if glossary and (max(likeness) >= doubt or not doubt):
        twin = likeness.index(max(likeness))
        support = glossary[twin].support if likeness[twin] > 0 else 0
        return Sense(entity["id"], kind if kind == "brand" else glossary[twin].kind, False, clues, twin, support)

    is_foreign_word = key.isascii() and (len(key) <= 3 or (kind != "brand" and name_key(entity["name"]) != key))
    is_everyday = segmenter.is_everyday(key) or is_foreign_word
    is_goods = kind not in (None, "brand") and name_key(entity["name"]) == key
    is_doubtful = bool(glossary) or len(key) == 1 or (is_everyday and doubt == AGREEMENT and not is_goods)
    support = 1 + (len(entity["description"]) >= AGREEMENT * CHARACTERS_PER_DOUBT)  # an article meets one by chance
    return Sense(entity["id"], kind, False, clues, None, support if is_doubtful else 0)


def is_trusted(entity: dict[str, Any], segmenter: Segmenter) -> bool:
    """Whether a user's entity holds wherever its name occurs: a shop's note, or an article under a name of its own."""
    key = name_key(entity["name"])
    is_coined = len(key) > 2 and not segmenter.is_everyday(key)
    return bool(entity["points"]) or not _doubt(entity) or (is_coined and entity["kind"] in ("brand", "product"))


def _doubt(entity: dict[str, Any]) -> int:
    if re.search(shipped_toml("knowledge.linking", "linking.toml")["own_voice"], entity["description"]):
        return 0
    return AGREEMENT if entity["sense"] else min(len(entity["description"]) // CHARACTERS_PER_DOUBT, AGREEMENT)


def _kinship(users_kind: str | None, glossary_kind: str | None) -> int:
    """Clues' worth of agreement between two kinds. A brand is never the everyday thing that it is named after."""
    if users_kind == glossary_kind:
        return AGREEMENT
    return -2 * AGREEMENT if users_kind and "brand" in (users_kind, glossary_kind) else 0
