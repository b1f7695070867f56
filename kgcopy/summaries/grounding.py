"""What keeps a written summary to what its text says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from kgcopy.guard.evidence import Evidence
from kgcopy.guard.guard import Guard, stutter
from kgcopy.guard.repair import PAUSES, cut_clauses, has_role, keep_clauses
from kgcopy.summaries.passages import with_denials
from kgcopy.summaries.wording import is_furniture, pattern
from knowledge.products.record import Record
from knowledge.text.denial import find_denials

SHORTEST = 4  # characters, of a last clause and of any on a page
EDGE = ""  # stands for the start or the end of a clause


@dataclass(frozen=True)
class Grounds:
    """A text, as the judge of a summary's clauses. All words are normalised."""

    guard: Guard
    text: str
    words: Sequence[str]  # those that the network read
    is_page: bool = False

    def keep(self, summary: Sequence[str], most_characters: int) -> list[str]:
        """Return `summary` without the clauses that have a fault, repeat, break off or run past the length."""
        is_full = False

        def is_sound(kept: list[str], clause: list[str]) -> bool:
            nonlocal is_full
            together = "".join(kept + clause)
            if stutter(together) or has_role(clause, "breaks off") or self.fault(clause):
                return False
            is_full |= len(together) > most_characters  # a later, shorter clause would be read as the last one's sequel
            return not is_full

        clauses = [
            list(takewhile(_is_word, clause)) + clause[-1:] * (clause[-1] in PAUSES)
            for clause in cut_clauses(_with_whole_numbers(summary))
        ]
        if len(clauses) > 1 and len("".join(filter(_is_word, clauses[-1]))) < SHORTEST:
            clauses.pop()  # the network fills up its length with the start of a clause
        words = keep_clauses([word for clause in clauses for word in clause], is_sound)
        if not words or words[-1] not in PAUSES:
            return words
        return words[:-1] + [words[-1].replace(";", "。")] * (summary[-1] in PAUSES)  # a headline has no stop

    def fault(self, clause: Sequence[str]) -> str | None:
        if reason := self.guard.unsupported(clause, self._record):
            return reason
        if (phrase := self.guard.law.breach("".join(clause))) and phrase not in self._record.text:
            return f"{phrase} is forbidden, and the text lacks it"
        wording = "".join(filter(_is_word, clause))
        if self.is_page and (len(wording) < SHORTEST or is_furniture(wording)):
            return f"{wording} is a page's furniture"
        is_denial = bool(find_denials(wording))
        for before, word, after in _in_context(clause):
            settings = self._settings.get(word, ())
            if _is_number(word) and not any(_may_follow(before, left) and after == right for left, right in settings):
                return f"the text says something else of {word}"
            if len(word) > 1 and word in self._record.text and not self._record.affirms(word) and not is_denial:
                return f"the text has {word} only to deny it"
            if len(word) > 1 and settings and all(_denies(before) != _denies(left) for left, _ in settings):
                return f"the text says the opposite of {before}{word}"
        return None

    @cached_property
    def _record(self) -> Evidence:
        return Evidence(Record("", details="\n".join(with_denials(self.text.splitlines()))))

    @cached_property
    def _settings(self) -> dict[str, set[tuple[str, str]]]:
        """The words on either side of each word, wherever the text has it."""
        settings: dict[str, set[tuple[str, str]]] = {}
        for before, word, after in _in_context(_with_whole_numbers(self.words)):
            settings.setdefault(word, set()).add((before, after))
        return settings


def _in_context(words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    padded = [EDGE, *(EDGE if word in PAUSES or word == "." else word for word in words), EDGE]
    return zip(padded, padded[1:], padded[2:], strict=False)


def _with_whole_numbers(words: Sequence[str]) -> list[str]:
    """The segmenter cuts 1,200 at its comma, where no clause ends."""
    return re.sub(r"(?<=\d)\n,\n(?=\d{3}(?!\d))", ",", "\n".join(words)).splitlines()


def _may_follow(before: str, in_text: str) -> bool:
    """A number may also open a clause, unless it loses a sign or a bound by that."""
    return before == in_text or (before == EDGE and not pattern("bound").fullmatch(in_text))


def _is_word(word: str) -> bool:
    return word not in PAUSES


def _is_number(word: str) -> bool:
    return bool(pattern("number").fullmatch(word))


def _denies(word: str) -> bool:
    return bool(pattern("denial").fullmatch(word))
