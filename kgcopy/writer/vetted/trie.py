"""A product's passages as a trie, and the rules by which they join into a copy.

Sets of passages are bit masks. Passages are numbered by falling merit, so a set's lowest bit is its best passage.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from kgcopy.writer.vetted.lists import word_set
from kgcopy.writer.vetted.passage import Passage, Place

SHORTEST = 8  # characters that the shortest passages take
SHORTEST_SENTENCE = 9  # characters; a shorter one of a single clause goes on after a comma


class Span(NamedTuple):
    """How long a copy may be, in characters."""

    least: int
    enough: int  # it goes on until it has this many, if it can
    most: int


@dataclass
class Node:
    below: int = 0
    ending: int = 0
    children: dict[str, "Node"] = field(default_factory=dict)


class Draft(NamedTuple):
    words: tuple[str, ...]
    node: Node
    open: int  # the passages that it may still take, or be in
    fitting: int  # those of them that it may take now
    characters: int
    sentence: int  # the characters since the last full stop
    used: int


class Trie:
    def __init__(self, passages: Sequence[Passage], span: Span, styles: Sequence[str] = ()) -> None:
        self.passages, self.span, self.root = sorted(passages, key=lambda passage: -passage.merit), span, Node()
        making = defaultdict[str, int](int)
        for number, passage in enumerate(self.passages):
            node = self.root
            for word in passage.words:
                node = node.children.setdefault(word, Node())
                node.below |= 1 << number
            node.ending |= 1 << number
            for point in passage.points:
                making[point] |= 1 << number
        self._at = {place: self._mask(passage.place == place for passage in self.passages) for place in Place}
        self._clashes = [reduce(or_, (making[point] for point in passage.points)) for passage in self.passages]
        predicates = tuple(word_set("predicates"))
        self._predicates = self._mask(passage.text.startswith(predicates) for passage in self.passages)
        # A copy needs one of these, and it comes first: a passage that is about the product, in any style asked for.
        styled = self._mask(all(style in passage.text for style in styles) for passage in self.passages)
        self._leads = styled & ~self._at[Place.NAMING] & ~self._at[Place.REMARK]
        self._sizes = [len(passage.text) + 1 for passage in self.passages]
        self._within = [0] * (span.most + 1)
        for number, size in enumerate(self._sizes):
            if size <= span.most:
                self._within[size] |= 1 << number
        self._within = [*accumulate(self._within, or_)]

    def start(self) -> Draft:
        return self._between((), (1 << len(self.passages)) - 1, 0, 0, 0)

    def steps(self, draft: Draft) -> Iterator[tuple[str, float, Draft]]:
        """Yield each word that may come next, with the merit of the best passage that it leads to."""
        for word, node in draft.node.children.items():
            if ahead := node.below & draft.fitting:
                sizes = {"characters": draft.characters + len(word), "sentence": draft.sentence + len(word)}
                yield word, self._best(ahead).merit, draft._replace(words=(*draft.words, word), node=node, **sizes)
        if ended := draft.node.ending & draft.fitting:
            number, passage = _lowest(ended), self._best(ended)
            left, used = self._after(draft.open, number), draft.used | 1 << number
            is_name = passage.place == Place.NAMING
            stops = not is_name and ("," in passage.words or draft.sentence >= SHORTEST_SENTENCE)
            mark, sentence = ("。", 0) if stops else (",", draft.sentence + 1)
            after = self._between((*draft.words, mark), left, draft.characters + 1, sentence, used)
            if is_name:
                joined = self._between(draft.words, left, draft.characters, draft.sentence, used)
                yield from self.steps(joined._replace(fitting=joined.fitting & self._predicates))
                after = after._replace(fitting=after.fitting & ~self._predicates)
            yield mark, 0.0 if is_name else passage.merit, after  # running on reads better than a comma

    def is_whole(self, draft: Draft) -> bool:
        return bool(draft.node is self.root and draft.used & self._leads and draft.characters >= self.span.least)

    def passages_of(self, draft: Draft) -> list[Passage]:
        return [self.passages[number] for number in _members(draft.used)]

    def _between(self, words: tuple[str, ...], left: int, characters: int, sentence: int, used: int) -> Draft:
        fitting = left & self._within[self.span.most - characters]
        if not used & self._leads:
            fitting &= self._leads | self._at[Place.NAMING]
        elif characters >= self.span.enough:
            fitting = 0
        fitting = sum(1 << number for number in _members(fitting) if self._can_finish(number, left, characters))
        earliest = next((fitting & mask for mask in self._at.values() if fitting & mask), 0)
        return Draft(words, self.root, left, earliest, characters, sentence, used)

    def _can_finish(self, number: int, left: int, characters: int) -> bool:
        """Look one passage ahead, which spares the beam most dead ends."""
        characters += self._sizes[number]
        if characters >= self.span.least and self.passages[number].place != Place.NAMING:
            return True
        room, gap = self.span.most - characters, max(self.span.least - characters, 1)
        closing, leaving_room = self._within[room] & ~self._within[gap - 1], self._within[max(room - SHORTEST, 0)]
        return bool(self._after(left, number) & (closing | leaving_room))

    def _after(self, left: int, number: int) -> int:
        return left & ~(self._clashes[number] | self._at[Place.NAMING])

    def _best(self, mask: int) -> Passage:
        return self.passages[_lowest(mask)]

    @staticmethod
    def _mask(flags: Iterator[bool]) -> int:
        return sum(flag << number for number, flag in enumerate(flags))


def _lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def _members(mask: int) -> Iterator[int]:
    while mask:
        yield _lowest(mask)
        mask &= mask - 1
