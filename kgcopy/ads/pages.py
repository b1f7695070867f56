"""A landing page, as a writer and the guard see it when one part of its ad is wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from kgcopy.ads.config import TITLE_KIND
from kgcopy.guard.evidence import Evidence
from kgcopy.writer.brief import Brief
from knowledge.products.record import Record
from knowledge.text.markup import without_markup

MOST_CHARACTERS = 100_000  # of a page
BODY_CHARACTERS = 5_000

Joint = tuple[str, str]  # two words in a row; a blank one is the start or the end


def joints(words: Sequence[str]) -> set[Joint]:
    return set(pairwise(["", *words, ""]))


def page_body(details: str | None) -> str | None:
    """Return the part of a page's body that is read, without its HTML."""
    return details and without_markup(details[:MOST_CHARACTERS])[:BODY_CHARACTERS]


@dataclass(frozen=True)
class Page:
    brief: Brief
    record: Record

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
        return cls(brief, Record.of(pair))

    @property
    def title(self) -> Sequence[str]:
        return self.brief.title[: self.brief.heading or None]

    def has(self, word: str) -> bool:
        """Chinese may be cut another way on the page, but `art` is not in `start`."""
        return word in self.brief.title or (not word.isascii() and word in "".join(self.brief.title))

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.record)

    @cached_property
    def joints(self) -> set[Joint]:
        return joints(self.brief.title)
