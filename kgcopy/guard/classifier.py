"""A linear classifier of clauses, for unlawful claims in wordings that no list holds.

benchmarks/train_law.py makes its weights.
"""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import combinations, repeat
from operator import add

from ahocorasick_rs import AhoCorasick

from kgcopy.guard.wording import listed
from warehouse.resources import shipped_text

WEIGHTS_FILE = "classifier.json"
UNLAWFUL = "unlawful"  # the weights that tell whether a clause breaks a rule; the others tell which
BIAS = ""
CLAUSES_KEPT = 20_000

# Fewer characters are a word, which the law's lists judge. A longer run is read in parts.
CLAUSE = re.compile(r"[^,。!?;:\n]{4,30}")


def unlawful_clauses(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the rule, start and end of each unlawful clause of a normalised text."""
    for clause in CLAUSE.finditer(text):
        if rule := _broken_rule(clause[0]):
            yield rule, *clause.span()


def features(clause: str) -> set[str]:
    """Return the characters and their pairs, and the groups of cues.toml and their pairs."""
    finder, groups = _cues()
    cues = sorted({groups[word] for word, _, _ in finder.find_matches_as_indexes(clause, overlapping=True)})
    return {*clause, *map(add, clause, clause[1:]), *cues, *map(" ".join, combinations(cues, 2))}


@lru_cache(CLAUSES_KEPT)
def _broken_rule(clause: str) -> str | None:
    found, weights = features(clause), _weights()

    def score(name: str) -> float:
        return sum(map(weights[name].get, found, repeat(0))) / len(found) ** 0.5 + weights[name][BIAS]

    return max((name for name in weights if name != UNLAWFUL), key=score) if score(UNLAWFUL) > 0 else None


@cache
def _cues() -> tuple[AhoCorasick, list[str]]:
    cues = [(word, group) for group, words in listed("cues").items() for word in words.split()]
    return AhoCorasick([word for word, _ in cues]), [group for _, group in cues]


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(shipped_text(__package__, WEIGHTS_FILE))
