"""The pieces that vetted copy is made of."""

from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from kgcopy.copywriting.vetted.lists import listed, word_set

PASSAGES_KEPT = 10_000  # the same few thousand house passages serve a whole catalog


class Place(IntEnum):
    """Passages come in this order."""

    NAMING = 0  # 这款保温杯: it only starts a sentence
    BODY = 1
    PURPOSE = 2  # what such a thing is for
    USE = 3  # by whom, where and when
    REMARK = 4


class Passage(NamedTuple):
    """One to three clauses that belong together, without the last one's punctuation."""

    words: tuple[str, ...]
    merit: float
    place: Place = Place.BODY
    topics: frozenset[str] = frozenset()  # points that its words do not show
    by_expert: bool = False

    @property
    def text(self) -> str:
        return "".join(self.words)

    @property
    def points(self) -> frozenset[str]:
        """What it says. No two passages of a copy share a point."""
        return _points(self.words, self.topics)


@lru_cache(PASSAGES_KEPT)
def _points(words: tuple[str, ...], topics: frozenset[str]) -> frozenset[str]:
    text, same, no_point = "".join(words), _same_points(), word_set("no_point")
    telling = [word for word in words if len(word) > 1 and word not in no_point]
    runs = [text[start : start + 4] for start in range(len(text) - 3)]
    turns = [turn for turn in word_set("said_once") if turn in text]
    return frozenset([same.get(point, point) for point in (*topics, *telling, *runs, *turns)])


@cache
def _same_points() -> dict[str, str]:
    return {word: group for group in listed("words")["same_point"] for word in group.split()}
