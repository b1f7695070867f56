"""What advertising law forbids: shipped rules, which a file in the workspace adds to or overrides."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

from kgcopy.guard.classifier import unlawful_clauses
from kgcopy.guard.findings import Fault, without_overlaps
from kgcopy.guard.phrases import Phrases, is_within
from knowledge.text.normalizing import normalize
from warehouse.reading.options import NO_OPTIONS
from warehouse.resources import shipped_toml

LIST_FILE = "forbidden.txt"
OWN_RULE = "forbidden"

# What people put inside a word to get it past a filter. A clause's end, and 1.5 or a space in English, are not that.
_PADDING = r"(?<=\d)[^\w%](?=\d)|(?<=[a-z]) (?=[a-z]{2})|((?:[^\w%,。!?;:、\n]|[_丨丶])+)"
_LATIN = re.compile(r"[a-z]")


@dataclass(frozen=True)
class Law:
    """The shipped rules, with the phrases that a shop forbids besides and those that it allows."""

    forbidden: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()

    @classmethod
    def load(cls, workspace: Path | None = None) -> Self:
        if not (workspace and (workspace / LIST_FILE).exists()):
            return cls()
        from warehouse.reading.streams import open_text

        with open_text(workspace / LIST_FILE, NO_OPTIONS) as file:
            return cls.parse(file.read())

    @classmethod
    @lru_cache(4)
    def parse(cls, lines: str) -> Self:
        is_allowed = {}  # the last line wins
        for line in lines.splitlines():
            line = normalize(line.replace("\t", ",")).partition("#")[0]
            for entry in re.split(r"[,、;|]|(?<![a-z\d!]) (?![a-z\d])", line):
                is_allowed[_undisguised(entry)[0].lstrip("!")] = "!" in (line[:1], entry.strip()[:1])
        phrases = sorted(filter(None, is_allowed))
        return cls(*(tuple(phrase for phrase in phrases if is_allowed[phrase] == wanted) for wanted in (False, True)))

    def breach(self, text: str) -> str | None:
        """Return the first forbidden phrase of a normalised text."""
        return next((text[fault.start : fault.end] for fault in self.faults(text)), None)

    def faults(self, text: str, stated: str = "") -> list[Fault]:
        """Return what is forbidden in a normalised text. `stated` is its product's record, which allows 招财猫."""
        plain, places = _undisguised(text)
        listed = [*self._own_faults(plain), *self._listed_faults(plain, stated)]
        listed.sort(key=lambda fault: fault.start - fault.end)  # the longest phrase stays
        return without_overlaps(
            fault._replace(start=places[fault.start], end=places[fault.end - 1] + 1)
            for fault in [*listed, *self._learned_faults(plain)]
        )

    def _own_faults(self, text: str) -> Iterator[Fault]:
        if self.forbidden:
            spans = self._own.spans(text)
            for span in spans["forbidden"]:
                if not is_within(spans["allowed"], *span):
                    yield Fault(*span, OWN_RULE, f"is forbidden by the workspace's {LIST_FILE}")

    def _listed_faults(self, text: str, stated: str) -> Iterator[Fault]:
        found = [*_shipped("forbidden").find(text)]
        found += (match for match in _shipped("unless_stated").find(text) if text[match[1] : match[2]] not in stated)
        if found:
            harmless = [span for spans in _shipped("harmless").spans(text).values() for span in spans]
            allowed = self._own.spans(text)["allowed"] if self.allowed else ()
            for rule, start, end in found:
                if not (is_within(harmless, start, end) or is_within(allowed, start, start + 1)):
                    yield Fault(start, end, rule, _rules()[rule]["reason"])

    def _learned_faults(self, text: str) -> Iterator[Fault]:
        for rule, start, end in unlawful_clauses(text):
            if not any(phrase in text[start:end] for phrase in self.allowed):
                yield Fault(start, end, rule, _rules()[rule]["reason"])

    @cached_property
    def _own(self) -> Phrases:
        lists = {"forbidden": self.forbidden, "allowed": self.allowed}
        return Phrases({name: " ".join(map(_as_pattern, phrases)) for name, phrases in lists.items()})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.forbidden, self.allowed)  # an automaton cannot be pickled


def _as_pattern(phrase: str) -> str:
    """A Latin word matches whole: sm is not in smart."""
    before, after = ("(?<![a-z])" * bool(_LATIN.match(phrase)), "(?![a-z])" * bool(_LATIN.match(phrase[-1])))
    return before + r"\s".join(map(re.escape, phrase.split())) + after


def _undisguised(text: str) -> tuple[str, Sequence[int]]:
    """Return 顶.级 as 顶级 and zui好 as 最好, with the place in `text` of each character."""
    pattern, characters = _disguises()
    pieces, places, done = [], list[int](), 0
    for found in pattern.finditer(text):
        if found.lastindex:
            meant = characters.get(found[0], "")
            pieces += [text[done : found.start()], meant]
            places += range(done, found.start() + len(meant))
            done = found.end()
    if not done:
        return text, range(len(text))
    return "".join([*pieces, text[done:]]), [*places, *range(done, len(text))]


@cache
def _disguises() -> tuple[re.Pattern[str], dict[str, str]]:
    listed = shipped_toml(__package__, "law.toml")["disguises"]
    characters = {disguise: character for character, disguises in listed.items() for disguise in disguises.split()}
    return re.compile(rf"(?<![a-z])({'|'.join(characters)})(?![a-z])|{_PADDING}"), characters


def _rules() -> dict[str, dict[str, Any]]:
    return shipped_toml(__package__, "law.toml")["rules"]


@cache
def _shipped(part: str) -> Phrases:
    return Phrases({name: rule.get(part, "") for name, rule in _rules().items()})
