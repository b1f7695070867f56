"""Searching a text for a long list of words and patterns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from ahocorasick_rs import AhoCorasick

Span = tuple[int, int]

_WORD = re.compile(r"[\w%]+")
# How a pattern starts, after any look-behind: with a word, a set of characters, or a choice of such.
_START = r"(?:[\w%]+(?![?*{])|\[\w+\](?![?*{]))"
_OPENING = re.compile(rf"(?:\(\?<[!=][^()]*\))?(?:({_START})|\(\?:({_START}[^()|]*(?:\|{_START}[^()|]*)*)\)(?![?*{{]))")

_compiled = cache(re.compile)


class Phrases:
    """Named lists of regular expressions, each parted by white space.

    One Aho-Corasick scan finds where any of them could start. Only those are then tried, and compiled.
    """

    def __init__(self, lists: Mapping[str, str]) -> None:
        by_opening: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._unindexed: list[tuple[str, str]] = []
        for name, patterns in lists.items():
            for pattern in patterns.split():
                for opening in (openings := _openings(pattern)):
                    by_opening[opening].append((name, pattern))
                if not openings:
                    self._unindexed.append((name, pattern))
        self._openings, self._patterns = AhoCorasick(by_opening), list(by_opening.values())

    def matches(self, text: str) -> Iterator[tuple[str, re.Match[str]]]:
        """Yield every match, overlapping or not, with the name of its list."""
        for opening, start, _ in self._openings.find_matches_as_indexes(text, overlapping=True):
            for name, pattern in self._patterns[opening]:
                if found := _compiled(pattern).match(text, start):
                    yield name, found
        for name, pattern in self._unindexed:
            for found in _compiled(pattern).finditer(text):
                yield name, found

    def find(self, text: str) -> list[tuple[str, int, int]]:
        return [(name, *found.span()) for name, found in self.matches(text)]

    def spans(self, text: str) -> dict[str, list[Span]]:
        """Return the matches by list. A list without any gives none."""
        spans = defaultdict(list)
        for name, start, end in self.find(text):
            spans[name].append((start, end))
        return spans


def _openings(pattern: str) -> set[str]:
    """Return the strings with one of which every match starts, or none if the pattern does not show them."""
    if _WORD.fullmatch(pattern):
        return {pattern}
    if not (found := _OPENING.match(pattern)):
        return set()
    starts = (re.findall(_START, choice)[0] for choice in (found[1] or found[2]).split("|"))
    return {opening for start in starts for opening in (start[1:-1] if start[0] == "[" else [start])}


def is_within(spans: Iterable[Span], start: int, end: int) -> bool:
    return any(first <= start and end <= last for first, last in spans)
