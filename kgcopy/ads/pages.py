"""A landing page, as a writer and the guard see it when one part of its ad is wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, Self

from kgcopy.ads.config import TITLE_KIND
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.repair import PAUSES
from kgcopy.writer.brief import Brief
from knowledge.text.denial import find_denials
from knowledge.text.markup import without_markup

MOST_CHARACTERS = 100_000  # of a page

BODY_CHARACTERS = 5_000

Joint = tuple[str, str]  # two words in a row; a blank one is the start or the end


def joints(words: Sequence[str]) -> set[Joint]:
    return set(pairwise(["", *words, ""]))


def page_body(details: str | None) -> str | None:
    """Return the part of a page's body that is read, without its HTML."""
    return details and without_markup(details[:MOST_CHARACTERS])[:BODY_CHARACTERS]


def outside_denials(words: Sequence[str]) -> list[bool]:
    """Mark the words of the clauses that deny nothing. A writer that reads 请勿机洗 goes on about machine washing."""
    marks: list[bool] = []
    for _, run in groupby(words, PAUSES.__contains__):
        is_kept = not find_denials("".join(clause := list(run)))
        marks[-1:] = [mark and is_kept for mark in marks[-1:]]  # the pause before a denial goes with it
        marks += [is_kept] * len(clause)
    return marks


@dataclass(frozen=True)
class Page:
    brief: Brief
    record: Evidence
    product_type: str | None = None

    @classmethod
    def of_pair(cls, pair: Mapping[str, Any]) -> Self:
        """Ask of a writer's own pair what guarded writing would: a title or a body, and no more."""
        brief = Brief(
            pair["title_words"],
            pair["knowledge_words"] or (),
            category=pair["category"],
            kind=TITLE_KIND if pair["kind"] == TITLE_KIND else None,
            faithful=True,
            types=pair.get("title_types", ()),
            heading=pair.get("heading", 0),
        )
        return cls(brief, Evidence.of(pair))

    @property
    def title(self) -> Sequence[str]:
        return self.brief.title[: self.brief.heading or None]

    def has(self, word: str) -> bool:
        """Chinese may be cut another way on the page, but `art` is not in `start`."""
        return word in self._words or (not word.isascii() and word in self.record.text)

    def denies(self, word: str) -> bool:
        """Tell whether the page has the word only as in 没有拉链 or 拉链：无."""
        return len(word) > 1 and not word.isascii() and word in self.record.text and not self.record.affirms(word)

    @cached_property
    def joints(self) -> set[Joint]:
        return joints(self.brief.title)

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self.brief.title)
