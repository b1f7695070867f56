"""Passages in house wording: shipped frames, with the product's own words in their slots."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from kgcopy.writer.vetted.lists import applies, listed
from kgcopy.writer.vetted.passage import Passage, Place
from kgcopy.writer.vetted.subject import Subject
from knowledge.segmenter import Segmenter

NAMING_MERIT, FACT_MERIT, REMARK_MERIT = 1.5, 0.55, 0.1
PER_FILLER = 0.1
WORDINGS = 2  # of each frame, drawn by lot, so that a catalog does not read alike throughout
SHORT_TITLE_SLOTS = ("look", "audience", "quality", "effect", "feature", "form", "cut", "detail", "pattern", "flavour")
SHORT_TITLE_SLOTS += ("ingredient", "fabric", "material")

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{([a-z]+)(2?)\}")


def house_passages(subject: Subject, segmenter: Segmenter, lot: Random) -> Iterator[Passage]:
    frames = listed("frames")
    if subject.name:
        named = f"这款{subject.slots.get('brand', [''])[0]}{subject.name}"
        yield Passage(tuple(segmenter.cut(named)), NAMING_MERIT, Place.NAMING, frozenset([subject.name]))
    for frame in frames["frame"]:
        for wording in frame["says"] * WORDINGS if applies(frame, subject.domain) else ():
            if filled := _filled(wording, subject, lot):
                text, slot, fillers = filled
                if fillers[0] not in frame.get("not_with", "") and fillers[0] in frame.get("only_with", fillers[0]):
                    merit = FACT_MERIT + PER_FILLER * len(fillers)
                    yield Passage(tuple(segmenter.cut(text)), merit, topics=frozenset([slot, *fillers]))
    for number, wording in [*enumerate(frames["remarks"].get(subject.domain, ()))] * WORDINGS:
        words = tuple(segmenter.cut(_chosen(wording, lot)))
        yield Passage(words, REMARK_MERIT, Place.REMARK, frozenset([f"remark {number}"]))


def short_titles(subject: Subject, styles: Sequence[str], segmenter: Segmenter, lot: Random) -> Iterator[Passage]:
    """Yield the brand, up to three of the product's telling words, and its name."""
    fillers = [filler for slot in SHORT_TITLE_SLOTS for filler in subject.slots.get(slot, ()) if filler not in styles]
    for count in [*range(min(len(fillers), 3) + 1)] * 4 if subject.name else ():
        chosen = sorted(lot.sample(fillers, count), key=fillers.index)
        text = "".join([*subject.slots.get("brand", ()), *styles, *chosen, subject.name or ""])
        yield Passage(tuple(segmenter.cut(text)), count / 2, topics=frozenset(["title"]))


def _filled(wording: str, subject: Subject, lot: Random) -> tuple[str, str, list[str]] | None:
    (slot, _), *_ = places = sorted(set(_SLOT.findall(wording)))
    choices = subject.slots.get(slot, [])
    if len(choices) < len(places):
        return None
    fillers = sorted(lot.sample(choices, len(places)), key=choices.index)
    return _SLOT.sub(lambda place: fillers[bool(place[2])], _chosen(wording, lot)), slot, fillers


def _chosen(wording: str, lot: Random) -> str:
    return _CHOICE.sub(lambda choice: lot.choice(choice[1].split("|")), wording)
