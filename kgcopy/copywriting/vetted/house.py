"""Passages in house wording: shipped frames, with the product's own words in their slots."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from random import Random
from typing import NamedTuple

from kgcopy.copywriting.vetted.lists import applies, listed, word_set
from kgcopy.copywriting.vetted.passage import PASSAGES_KEPT, Passage, Place
from kgcopy.copywriting.vetted.pool import Steering
from kgcopy.copywriting.vetted.subject import Subject
from knowledge.text.segmenter import Segmenter
from recall.shelves.restrictions import Trait

NAMING_MERIT, FACT_MERIT, PURPOSE_MERIT, USE_MERIT, REMARK_MERIT, PADDING_MERIT = 1.5, 0.55, 0.55, 0.4, 0.1, -0.5
PER_FILLER = 0.1
BARE = -0.4  # a fact without what follows from it, which helps to meet a length
WORN = ("clothing", "underwear", "shoes")
REPEATABLE = {"detail", "form", "quality", "effect", "feature"}  # slots whose words make different points
WORDINGS = 3  # of each frame, drawn by lot, so that a catalog does not read alike throughout

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(?!gain)([a-z]+)(2?)\}")


class Line(NamedTuple):
    wording: str
    merit: float
    place: Place
    topics: list[str]


class Frame(NamedTuple):
    wording: str
    slot: str
    blanks: list[str]
    merit: float
    place: Place


def house_passages(subject: Subject, steering: Steering, segmenter: Segmenter, lot: Random) -> Iterator[Passage]:
    lines = [*_namings(subject)]
    for _ in range(WORDINGS):
        lines += (*_facts(subject, steering.kind, lot), *_last_words(subject, is_padded=bool(steering.length)))
    for wording, merit, place, topics in lines:
        text = _chosen(wording, lot)
        yield Passage(_words(text, segmenter), merit, place, frozenset(topics))
        if steering.length and place == Place.BODY and text.startswith(tuple(word_set("predicates"))):
            yield Passage(_words(text.partition(",")[0], segmenter), merit + BARE, place, frozenset(topics))


def _namings(subject: Subject) -> Iterator[Line]:
    """The name is led by the size, the brand, and the sex where the record has just one."""
    if not (name := subject.name):
        return
    audiences = subject.slots.get("audience", [])
    is_sexed = len(audiences) == 1 and audiences[0] in ("男士", "女士") and not {"男", "女", "妈"} & set(name)
    leading = [word for word in [*subject.slots.get("brand", ()), *audiences * is_sexed] if word not in name]
    sizes = [f"{size}装的" for size in subject.slots.get("size", ())]
    yield Line("".join(["这款", *sizes, *leading, name]), NAMING_MERIT, Place.NAMING, [name, *leading])
    yield Line(f"这款{name}", NAMING_MERIT / 2, Place.NAMING, [name])


def _facts(subject: Subject, kind: str | None, lot: Random) -> Iterator[Line]:
    """Fill each frame that the product has the words for."""
    for wording, slot, blanks, merit, place in _frames(subject.domain, kind):
        if len(choices := subject.slots.get(slot, [])) >= len(blanks):
            fillers = sorted(lot.sample(choices, len(blanks)), key=choices.index)
            gain = listed("gains").get(slot, {}).get(_group(slot, fillers[0]))
            filled = wording.format(gain=gain, **dict(zip(blanks, fillers, strict=True)))
            groups = {_group(slot, filler) for filler in fillers} - {"*"}
            topics = [*fillers, *groups, *{slot} - REPEATABLE]
            yield Line(filled, merit + PER_FILLER * (len(fillers) + bool(groups)), place, topics)


@cache
def _frames(domain: str, kind: str | None) -> list[Frame]:
    frames = []
    for frame in listed("frames")["frame"]:
        is_wanted = applies(frame, domain) and frame.get("for_kind", kind) == kind
        rank = (USE_MERIT, Place.USE) if "about_use" in frame else (FACT_MERIT, Place.BODY)
        for wording in frame["says"] if is_wanted else ():
            blanks = sorted(set(_SLOT.findall(wording)))
            frames.append(Frame(wording, blanks[0][0], list(map("".join, blanks)), *rank))
    return frames


def _last_words(subject: Subject, is_padded: bool) -> Iterator[Line]:
    frames, is_childs = listed("frames"), subject.traits & Trait.CHILD and subject.domain in WORN
    remarks = frames["remarks"].get("childrens_wear" if is_childs else subject.domain, [])
    purpose = "" if is_childs else subject.purpose
    if not purpose and len(remarks) > 1:
        purpose, *remarks = remarks
    if purpose:
        yield Line(purpose, PURPOSE_MERIT, Place.PURPOSE, [purpose])
    yield from (Line(wording, REMARK_MERIT, Place.REMARK, [wording]) for wording in remarks)
    yield from (Line(wording, PADDING_MERIT, Place.REMARK, [wording]) for wording in frames["padding"] * is_padded)


def short_titles(subject: Subject, styles: Sequence[str], segmenter: Segmenter, lot: Random) -> Iterator[Passage]:
    """Yield the brand, up to three of the product's telling words, and its name."""
    fillers = [word for word in subject.keywords if word not in (*styles, subject.name)]
    for count in [*range(min(len(fillers), 3) + 1)] * 4 if subject.name else ():
        chosen = sorted(lot.sample(fillers, count), key=fillers.index)
        text = "".join([*subject.slots.get("brand", ()), *styles, *chosen, subject.name or ""])
        yield Passage(_words(text, segmenter), count / 2, topics=frozenset(["title"]))


@lru_cache(PASSAGES_KEPT)
def _words(text: str, segmenter: Segmenter) -> tuple[str, ...]:
    return tuple(segmenter.cut(text))


@lru_cache(PASSAGES_KEPT)
def _group(slot: str, filler: str) -> str:
    """Return the words of `gains.toml` that mean much the same as this one, or the key for all others."""
    return next((words for words in listed("gains").get(slot, ()) if filler in words.split()), "*")


def _chosen(wording: str, lot: Random) -> str:
    return _CHOICE.sub(lambda choice: lot.choice(choice[1].split("|")), wording)
