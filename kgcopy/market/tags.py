"""The mined tags under the operator's names, with the typed ones after them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from kgcopy.runtime.snapshot import Tag
from knowledge.linking.names import name_key
from recall.curation.curation import PENDING, REJECTED, CuratedTag, Curation
from recall.curation.decisions import BOTH

TYPED = "typed"  # the kind of a tag that this snapshot did not mine


@dataclass(frozen=True)
class MarketTag(Tag):
    status: str
    aliases: list[str]  # its former names, and the tags merged into it


@dataclass(frozen=True)
class Proposal:
    tag: str
    into: str


@dataclass(frozen=True)
class Theme:
    theme: str
    tags: list[str]


def curate_tags(mined: list[Tag], curation: Curation) -> list[MarketTag]:
    """List each tag once, in the place of its strongest name and with the facts of its oldest mined one."""
    by_key = {name_key(tag.tag): tag for tag in mined}
    in_campaigns = {curation.find(name) for it in curation.campaigns.values() for name in it.tags or ()}
    typed, tags = (tag for tag in curation.tags() if tag in in_campaigns or _is_decided(tag)), []
    for curated in dict.fromkeys([*(curation.find(tag.tag) for tag in mined), *typed]):
        known = (vars(by_key[key]) for key in map(name_key, curated.names) if key in by_key)
        facts = next(known, None) or _typed_facts()
        synonym = _open_proposal(curated, facts["synonym_of"], curation)
        decided: dict[str, Any] = {
            "tag": curated.name,
            "synonym_of": synonym,
            "status": curated.status,
            "aliases": curated.aliases,
        }
        tags.append(MarketTag(**facts | decided))
    return tags


def proposals_among(tags: Iterable[MarketTag]) -> list[Proposal]:
    return [Proposal(tag.tag, tag.synonym_of) for tag in tags if tag.synonym_of]


def themes_among(tags: Iterable[MarketTag]) -> list[Theme]:
    themes: dict[str, list[str]] = {}
    for tag in tags:
        if tag.theme and tag.status != REJECTED:
            themes.setdefault(tag.theme, []).append(tag.tag)
    return [Theme(*theme) for theme in themes.items()]


def _is_decided(tag: CuratedTag) -> bool:
    """A pin or a ban that holds for a ranking list too may have been meant for the list alone."""
    return tag.status != PENDING or any(decision.scope != BOTH for decision in tag.shaping)


def _open_proposal(tag: CuratedTag, synonym: str | None, curation: Curation) -> str | None:
    into = curation.find(synonym) if synonym else tag
    is_closed = into is tag or REJECTED in (tag.status, into.status) or curation.is_dismissed(tag.name, into.name)
    return None if is_closed else into.name


def _typed_facts() -> dict[str, Any]:
    unknown = dict.fromkeys(field.name for field in fields(Tag))
    unused = {"copies": 0, "demand": 0, "gap": False, "keywords": [], "examples": [], "quotes": []}
    return unknown | unused | {"kind": TYPED, "score": 0.0}
