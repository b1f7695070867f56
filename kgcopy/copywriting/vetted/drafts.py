"""Beam search through the copies that a product's passages allow, and the rules by which passages join.

Each step of the search takes a whole passage. Sets of passages are bit masks.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import accumulate, islice
from operator import or_
from typing import NamedTuple

from kgcopy.copywriting.vetted.lists import word_set
from kgcopy.copywriting.vetted.passage import Passage, Place
from kgcopy.writer.model.batches import COPY_WORDS

BEAM = 6
SHORTFALL = 0.03  # taken off a copy's merit for each character that it lacks of enough
USUAL_MERIT = 0.6  # of the words still to come, so that paths of different lengths can be compared
SHORTEST = 8  # characters that the shortest passages take
SHORTEST_SENTENCE = 9  # characters; a shorter one of a single clause goes on after a comma


class Span(NamedTuple):
    """How long a copy may be, in characters."""

    least: int
    enough: int  # it goes on until it has this many, if it can
    most: int


class Draft(NamedTuple):
    words: tuple[str, ...]
    merit: float  # the mean of its words'
    passages: list[Passage]


class Path(NamedTuple):
    total: float  # the merit of its words
    words: tuple[str, ...]
    used: int
    left: int  # the passages that it may still take
    allowed: int  # those that may come straight after it
    characters: int
    sentence: int  # the characters since the last full stop


class Drafter:
    def __init__(self, passages: Sequence[Passage], span: Span, styles: Sequence[str] = ()) -> None:
        self._passages, self._span = passages, span
        texts, points = [passage.text for passage in passages], [passage.points for passage in passages]
        making, self._at = defaultdict[str, int](int), [0] * len(Place)
        self._sizes, within = [len(text) + 1 for text in texts], [0] * (span.most + 1)
        for number, passage in enumerate(passages):
            self._at[passage.place] |= 1 << number
            for point in points[number]:
                making[point] |= 1 << number
            if self._sizes[number] <= span.most:
                within[self._sizes[number]] |= 1 << number
        self._within, self._names = [*accumulate(within, or_)], self._at[Place.NAMING]
        self._rules_out = [
            reduce(or_, map(making.__getitem__, made), self._names | 1 << number) for number, made in enumerate(points)
        ]
        predicates = tuple(word_set("predicates"))
        self._predicates = _mask(text.startswith(predicates) for text in texts)
        # A copy needs one of these, and it comes first: a passage that is about the product, in any style asked for.
        styled = _mask(all(style in text for style in styles) for text in texts)
        self._leads = styled & ~self._names & ~self._at[Place.REMARK]

    def drafts(self, ending: str = "。") -> Iterator[Draft]:
        """Yield whole copies, best first."""
        everything, whole = (1 << len(self._passages)) - 1, []
        start = Path(0.0, (), 0, everything, everything, 0, 0)
        ways = [(start, self._fitting(start))]
        while ways:
            longer = [step for path, fitting in ways for number in fitting for step in self._steps(path, number)]
            longer.sort(key=_promise, reverse=True)
            whole += [path for path in longer if path.used & self._leads and path.characters >= self._span.least]
            ways = list(islice(((path, fitting) for path in longer if (fitting := self._fitting(path))), BEAM))
        for path in sorted(whole, key=self._merit, reverse=True):
            if len(path.words) < COPY_WORDS:
                used = [self._passages[number] for number in _members(path.used)]
                yield Draft((*path.words[:-1], *ending), self._merit(path), used)

    def _steps(self, path: Path, number: int) -> Iterator[Path]:
        """Yield the path with this passage added, once for each way in which it may be punctuated."""
        passage, size = self._passages[number], self._sizes[number]
        words, total = path.words + passage.words, path.total + passage.merit * len(passage.words)
        used, left = path.used | 1 << number, path.left & ~self._rules_out[number]
        characters, sentence = path.characters + size, path.sentence + size
        if passage.place == Place.NAMING:  # running on reads better than a comma, which so has no merit
            yield Path(total, words, used, left, self._predicates, characters - 1, sentence - 1)
            yield Path(total, (*words, ","), used, left, ~self._predicates, characters, sentence)
        elif "," in passage.words or sentence > SHORTEST_SENTENCE:
            yield Path(total + passage.merit, (*words, "。"), used, left, left, characters, 0)
        else:
            yield Path(total + passage.merit, (*words, ","), used, left, left, characters, sentence)

    def _fitting(self, path: Path) -> list[int]:
        """Return the passages that may come next: those of the earliest place that has any."""
        has_lead = path.used & self._leads
        if has_lead and path.characters >= self._span.enough:
            return []
        fitting = path.left & self._within[self._span.most - path.characters]
        if not has_lead:
            fitting &= self._leads | self._names
        for place in self._at:
            if numbers := [number for number in _members(fitting & place) if self._can_finish(path, number)]:
                return [number for number in numbers if path.allowed >> number & 1]
        return []

    def _can_finish(self, path: Path, number: int) -> bool:
        """Look one passage ahead, which spares the beam most dead ends."""
        characters = path.characters + self._sizes[number]
        if characters >= self._span.least and not self._names >> number & 1:
            return True
        room, gap = self._span.most - characters, max(self._span.least - characters, 1)
        closing, leaving_room = self._within[room] & ~self._within[gap - 1], self._within[max(room - SHORTEST, 0)]
        return bool(path.left & ~self._rules_out[number] & (closing | leaving_room))

    def _merit(self, path: Path) -> float:
        return path.total / len(path.words) - SHORTFALL * max(self._span.enough - path.characters, 0)


def _promise(path: Path) -> float:
    return path.total - USUAL_MERIT * len(path.words)


def _mask(flags: Iterable[bool]) -> int:
    return sum(flag << number for number, flag in enumerate(flags))


def _members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1
