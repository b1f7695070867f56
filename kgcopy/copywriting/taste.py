"""The taste of a workspace: its experts' passages, and its writer's choice of wording and order."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import fmean

import numpy as np

from kgcopy.copywriting.passages import Passages
from kgcopy.phrasing.points import GOODS, USE, Point
from kgcopy.phrasing.taste import Taste
from kgcopy.writer.preferences import Preferences

ORDER_FILE = "order.json"
LEAST_MENTIONS = 3
LIFT, LEANING = 0.8, 2  # what the writer's associations count for, and the words of an aspect or a user
LONGEST_WORD = 4


@dataclass(frozen=True)
class Learned:
    """What a workspace has learned from pairs. Any part may be missing."""

    passages: Passages | None
    preferences: Preferences | None
    places: Mapping[str, float]


@lru_cache(2)
def load_learned(passages: Path | None, writer: Path | None, order: Path | None) -> Learned:
    places = json.loads((order / ORDER_FILE).read_bytes()) if order else {}
    return Learned(Passages(passages) if passages else None, Preferences(writer) if writer else None, places)


def find_places(titles: Iterable[Sequence[str]], attention: Iterable[Sequence[float]]) -> dict[str, float]:
    """Return how far into its own copy, from 0 to 1, a writer attends most to each title word."""
    places = defaultdict(list)
    for title, flat in zip(titles, attention, strict=True):
        if len(flat):
            weights = np.reshape(flat, (-1, len(title)))  # (copy words, title words)
            for word, step in zip(title, weights.argmax(0).tolist(), strict=True):
                places[word].append(step / len(weights))
    return {word: round(fmean(seen), 3) for word, seen in sorted(places.items()) if len(seen) >= LEAST_MENTIONS}


class LearnedTaste(Taste):
    """`leanings` has how much likelier each word is in copy of the aspect and for the user that were asked for."""

    def __init__(self, learned: Learned, title: Sequence[str], kind: str | None, leanings: Mapping[str, float]) -> None:
        self._learned, self._title, self._kind, self._leanings = learned, list(title), kind, leanings

    def passages(self, point: Point) -> list[str]:
        passages, entity = self._learned.passages, point.entity
        return passages.of(entity.name, self._kind) if passages and entity and entity.builtin else []

    def liking(self, point: Point, wording: str) -> float:
        """The fact counts for as much as the rest of the title. Its own word, which any writer likes, is left out."""
        preferences, fact = self._learned.preferences, (point.entity.name if point.entity else point.fact).lower()
        text = wording.lower().replace(fact, "，")
        lift = fmean([preferences.lift([fact], text), preferences.lift(self._title, text)]) if preferences else 0
        return LIFT * math.tanh(lift) + LEANING * leaning(text, self._leanings)

    def place(self, point: Point) -> float:
        usual = super().place(point)
        return usual if point.role in (GOODS, USE) else self._learned.places.get(point.fact.lower(), usual)


def leaning(text: str, leanings: Mapping[str, float]) -> float:
    """Return the mean leaning of the text's words."""
    words = {text[at : at + size] for at in range(len(text)) for size in range(2, LONGEST_WORD + 1)} if leanings else ()
    return fmean([leanings[word] for word in words if word in leanings] or [0])
