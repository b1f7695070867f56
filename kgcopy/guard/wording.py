"""The guard's word lists, as sets and compiled patterns."""

import re
from functools import cache
from typing import Any

from kgcopy.guard.phrases import Phrases
from knowledge.text.normalizing import any_of
from warehouse.resources import shipped_toml

REACH = 16  # characters on either side of a word that can say what it is about


def listed(path: str) -> Any:
    """Return an entry of a shipped list. `claims.around.joining` is a key of a table in claims.toml."""
    file, *keys = path.split(".")
    entry: Any = shipped_toml(__package__, f"{file}.toml")
    for key in keys:
        entry = entry[key]
    return entry


@cache
def words(path: str) -> frozenset[str]:
    return frozenset(listed(path).split())


@cache
def pattern(path: str, anchor: str = "") -> re.Pattern[str]:
    return re.compile(any_of(listed(path)) + anchor)


@cache
def phrases(path: str) -> Phrases:
    return Phrases(listed(path))


def precedes(path: str, text: str, start: int) -> bool:
    """Tell whether a listed pattern ends right at `start`."""
    return bool(pattern(path, r"\Z").search(text, max(0, start - REACH), start))


def follows(path: str, text: str, end: int) -> bool:
    return bool(pattern(path).match(text, end))


def clause_at(text: str, start: int, end: int) -> str:
    """Return the clause around a span, as far as `REACH`."""
    before, after = (
        re.split("[,。;!?]", text[max(0, start - REACH) : start]),
        re.split("[,。;!?]", text[end : end + REACH]),
    )
    return before[-1] + text[start:end] + after[0]
