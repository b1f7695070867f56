"""The passages that one request leaves open to one product."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from random import Random

from kgcopy.copywriting.vetted.drafts import Span
from kgcopy.copywriting.vetted.passage import Passage, Place
from kgcopy.copywriting.vetted.subject import Subject, slots_of
from kgcopy.guard.checks import Guard

MOST_PASSAGES = 48
MOST_A_POINT = 6  # so that one popular point cannot fill the pool
LUCK = 0.25  # added to merit by lot, so that like products do not all get the same copy
LEANING_MERIT, USER_MERIT = 0.15, 1.0
LEAST_LEAD, TELLING_WORDS = 0.6, 20
USUAL_SPAN, NARROW_SPAN = Span(24, 44, 80), Span(12, 30, 70)
SPANS = {
    "short_title": Span(5, 5, 21),  # each counts a full stop that is then taken off
    "short_highlight": Span(8, 8, 22),
    "long_highlight": Span(36, 56, 90),
    **dict.fromkeys(("design", "function", "material", "feature", "brand"), NARROW_SPAN),
}
SLOTS_OF_KIND = {
    "design": {"look", "mood", "cut", "detail", "form", "pattern", "colour"},
    "function": {"quality", "effect", "feature"},
    "material": {"fabric", "material", "ingredient"},
    "brand": {"brand"},
}

Leaning = Mapping[str, float]  # how much likelier each word is under a control's value, as a logarithm


@dataclass(frozen=True)
class Steering:
    kind: str | None = None
    length: int | None = None
    styles: tuple[str, ...] = ()
    aspect: Leaning | None = None
    other_aspects: Sequence[Leaning] = ()
    user: Leaning | None = None
    user_name: str | None = None

    @cached_property
    def least_lead(self) -> float:
        """A passage must lean to the aspect by a share of what its most telling words do: less in a small corpus."""
        return LEAST_LEAD * sum(nlargest(TELLING_WORDS, (self.aspect or {}).values())) / TELLING_WORDS

    @cached_property
    def span(self) -> Span:
        if self.length is None:
            return SPANS.get(self.kind or "", USUAL_SPAN if self.aspect is None else NARROW_SPAN)
        length, slack = self.length + (self.kind == "short_title"), self.length // 10
        return Span(length - slack, length - slack // 2, length + slack)


def choose_passages(
    passages: Iterable[Passage], subject: Subject, steering: Steering, guard: Guard, lot: Random
) -> list[Passage]:
    """Return the best of the passages that suit the request and pass the guard."""
    suitable = (passage for passage in passages if _suits(passage, subject, steering))
    rated = [_rated(passage, steering, LUCK * lot.random()) for passage in suitable]
    chosen, made = dict[str, Passage](), Counter[str]()
    for passage in sorted(rated, key=lambda passage: -passage.merit):
        is_needed = not passage.by_expert or any(style in passage.text for style in steering.styles)
        has_room = is_needed or len(chosen) < MOST_PASSAGES * max(1, steering.span.enough / USUAL_SPAN.enough)
        if not has_room or passage.text in chosen:
            continue
        is_fresh = not passage.by_expert or all(made[topic] < MOST_A_POINT for topic in passage.topics)
        if is_fresh and not guard.fault(passage.words, subject.record):
            chosen[passage.text] = passage
            made.update(passage.topics)
    return list(chosen.values())


def _suits(passage: Passage, subject: Subject, steering: Steering) -> bool:
    if len(passage.text) >= steering.span.most:
        return False
    if any(style in passage.text for style in steering.styles) or steering.kind == "short_title":
        return True
    if passage.place == Place.NAMING:
        return steering.kind not in ("short_highlight", "brand")
    if steering.aspect is not None and _lead_of_aspect(passage, steering) < steering.least_lead:
        return False
    if steering.kind in SLOTS_OF_KIND:
        slots = passage.topics.union(*map(slots_of, passage.topics))
        return not slots.isdisjoint(SLOTS_OF_KIND[steering.kind])
    return steering.kind not in ("feature", "short_highlight") or passage.place in (Place.BODY, Place.PURPOSE)


def _rated(passage: Passage, steering: Steering, luck: float) -> Passage:
    if steering.aspect or steering.user:
        luck += LEANING_MERIT * (_lead_of_aspect(passage, steering) + _leaning(passage, steering.user or {}))
    if passage.place == Place.USE and steering.user_name in passage.topics:
        return passage._replace(merit=passage.merit + luck + USER_MERIT, place=Place.BODY)
    return passage._replace(merit=passage.merit + luck)


def _lead_of_aspect(passage: Passage, steering: Steering) -> float:
    rival = max((_leaning(passage, other) for other in steering.other_aspects), default=0.0)
    return _leaning(passage, steering.aspect or {}) - rival


def _leaning(passage: Passage, leaning: Leaning) -> float:
    return sum(leaning.get(word, 0.0) for word in passage.words)
