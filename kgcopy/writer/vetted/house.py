"""Passages in house wording: shipped frames, with the product's own words in their slots."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from kgcopy.writer.vetted.identity import UNKNOWN
from kgcopy.writer.vetted.lists import applies, listed
from kgcopy.writer.vetted.passage import Passage, Place
from kgcopy.writer.vetted.subject import Subject
from knowledge.segmenter import Segmenter
from recall.restrictions import Trait

NAMING_MERIT, FACT_MERIT, PURPOSE_MERIT, USE_MERIT, REMARK_MERIT = 1.5, 0.55, 0.55, 0.4, 0.1
PER_FILLER = 0.1
WORN = ("clothing", "underwear", "shoes")
REPEATABLE = {"detail", "form", "quality", "effect", "feature"}  # slots whose words make different points
WORDINGS = 3  # of each frame, drawn by lot, so that a catalog does not read alike throughout
SHORT_TITLE_SLOTS = ("look", "audience", "quality", "effect", "feature", "form", "cut", "detail", "pattern", "flavour")
SHORT_TITLE_SLOTS += ("ingredient", "fabric", "material")

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(?!gain)([a-z]+)(2?)\}")


def house_passages(subject: Subject, kind: str | None, segmenter: Segmenter, lot: Random) -> Iterator[Passage]:
    def passage(wording: str, merit: float, place: Place, *topics: str) -> Passage:
        return Passage(tuple(segmenter.cut(_chosen(wording, lot))), merit, place, frozenset(topics))

    if subject.domain == UNKNOWN:
        return
    frames = listed("frames")
    is_childs = subject.traits & Trait.CHILD and subject.domain in WORN
    if subject.name:
        fillers, sizes = _attributives(subject), [f"{size}装的" for size in subject.slots.get("size", ())]
        named = "".join(["这款", *sizes, *fillers, subject.name])
        yield passage(named, NAMING_MERIT, Place.NAMING, subject.name, *fillers)
    for _ in range(WORDINGS):
        for frame in frames["frame"]:
            is_wanted = applies(frame, subject.domain) and frame.get("for_kind", kind) == kind
            for wording, slot, fillers in _filled(frame["says"] if is_wanted else (), subject, lot):
                place, merit = (Place.USE, USE_MERIT) if "about_use" in frame else (Place.BODY, FACT_MERIT)
                groups = {_group(slot, filler) for filler in fillers} - {"*"}
                merit += PER_FILLER * (len(fillers) + bool(groups))
                yield passage(wording, merit, place, *fillers, *groups, *{slot} - REPEATABLE)
        if subject.purpose and not is_childs:
            yield passage(subject.purpose, PURPOSE_MERIT, Place.PURPOSE, "purpose")
        for number, wording in enumerate(frames["remarks"].get("baby" if is_childs else subject.domain, ())):
            yield passage(wording, REMARK_MERIT, Place.REMARK, f"remark {number}")


def short_titles(subject: Subject, styles: Sequence[str], segmenter: Segmenter, lot: Random) -> Iterator[Passage]:
    """Yield the brand, up to three of the product's telling words, and its name."""
    fillers = [filler for slot in SHORT_TITLE_SLOTS for filler in subject.slots.get(slot, ()) if filler not in styles]
    for count in [*range(min(len(fillers), 3) + 1)] * 4 if subject.name else ():
        chosen = sorted(lot.sample(fillers, count), key=fillers.index)
        text = "".join([*subject.slots.get("brand", ()), *styles, *chosen, subject.name or ""])
        yield Passage(tuple(segmenter.cut(text)), count / 2, topics=frozenset(["title"]))


def _attributives(subject: Subject) -> list[str]:
    """Return the words that lead the name: the brand, and the sex where the record has just one."""
    audiences, name = subject.slots.get("audience", []), subject.name or ""
    is_sexed = len(audiences) == 1 and audiences[0] in ("男士", "女士") and not {"男", "女", "妈"} & set(name)
    leading = [*subject.slots.get("brand", ()), *(audiences if is_sexed else ())]
    return [word for word in leading if word not in name]


def _filled(wordings: Sequence[str], subject: Subject, lot: Random) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each wording that the product has the words for, with its slot and those words."""
    for wording in wordings:
        (slot, _), *_ = places = sorted(set(_SLOT.findall(wording)))
        choices = subject.slots.get(slot, [])
        if len(choices) >= len(places):
            fillers = sorted(lot.sample(choices, len(places)), key=choices.index)
            gain = listed("gains").get(slot, {}).get(_group(slot, fillers[0]))
            yield wording.format(gain=gain, **dict(zip(map("".join, places), fillers, strict=True))), slot, fillers


def _group(slot: str, filler: str) -> str:
    """Return the words of `gains.toml` that mean much the same as this one, or the key for all others."""
    return next((words for words in listed("gains").get(slot, ()) if filler in words.split()), "*")


def _chosen(wording: str, lot: Random) -> str:
    return _CHOICE.sub(lambda choice: lot.choice(choice[1].split("|")), wording)
