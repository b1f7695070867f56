"""The pieces that vetted copy is made of."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property

from kgcopy.writer.vetted.lists import listed, word_set


class Place(IntEnum):
    """Passages come in this order."""

    NAMING = 0  # 这款保温杯: it only starts a sentence
    BODY = 1
    PURPOSE = 2  # what such a thing is for
    USE = 3  # by whom, where and when
    REMARK = 4


@dataclass(frozen=True)
class Passage:
    """One to three clauses that belong together, without the last one's punctuation."""

    words: tuple[str, ...]
    merit: float
    place: Place = Place.BODY
    topics: frozenset[str] = frozenset()  # points that its words do not show
    by_expert: bool = False

    @cached_property
    def text(self) -> str:
        return "".join(self.words)

    @cached_property
    def points(self) -> frozenset[str]:
        """What it says. No two passages of a copy share a point."""
        words = (word for word in self.words if len(word) > 1 and word not in word_set("no_point"))
        runs = (self.text[start : start + 4] for start in range(len(self.text) - 3))
        turns = (turn for turn in word_set("said_once") if turn in self.text)
        return frozenset(_same_points().get(point, point) for point in (*self.topics, *words, *runs, *turns))


@cache
def _same_points() -> dict[str, str]:
    return {word: group for group in listed("words")["same_point"] for word in group.split()}
