"""The guard: why a text may not be published for a product, and what is left of it once it may."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from kgcopy.guard.claims import Claims, Record
from kgcopy.guard.law import Law
from recall.shelves.restrictions import Trait, barred_traits
from tagging.clauses import clause_fault, patterns, split_clauses

STOPS = frozenset("。!?;~…")
PAUSES = STOPS | {","}
LEAST_REPAIRED = 0.4  # the share of a free copy that must be left once the guard has cut it
TEXTS_KEPT = 20_000  # a catalog's copy says the same clauses again and again

_STUTTER = re.compile(
    r"([一-鿿]{2,8})[的,、]?\1"  # 百搭百搭
    r"|([一-鿿])\2\2|([的了和与是在,。、])\3"
    r"|([一-鿿]{4}).*\4"  # a phrase that comes back
)


def stutter(text: str) -> str | None:
    found = _STUTTER.search(text)
    return found and next(filter(None, found.groups()))


def cut_clauses(words: Sequence[str]) -> list[list[str]]:
    """Return the words of each clause, with its closing punctuation."""
    clauses: list[list[str]] = []
    for is_pause, run in groupby(words, PAUSES.__contains__):
        if not is_pause:
            clauses.append(list(run))
        elif clauses:
            clauses[-1] += run
    return clauses


def has_role(clause: Sequence[str], role: str) -> bool:
    """Tell whether a clause `leads on` to the next, `leans back` on the last, or `breaks off`."""
    return bool(patterns("clause_links")[role].search("".join(word for word in clause if word not in PAUSES)))


def keep_clauses(words: Sequence[str], is_sound: Callable[[list[str], list[str]], bool]) -> list[str]:
    """Return `words` without the clauses that fail `is_sound(kept, clause)`, or that hang on one that does."""
    kept: list[list[str]] = []
    dropping = False
    for clause in cut_clauses(words):
        so_far = [word for earlier in kept for word in earlier]
        dropping = (dropping and has_role(clause, "leans back")) or not is_sound(so_far, clause)
        if not dropping:
            kept.append(clause)
            continue
        while kept and kept[-1][-1] not in STOPS and has_role(kept[-1], "leads on"):
            kept.pop()
        if kept and clause[-1] in STOPS:
            kept[-1] = _closed(kept[-1])
    return [word for clause in [*kept[:-1], *map(_closed, kept[-1:])] for word in clause]


def _closed(clause: list[str]) -> list[str]:
    return clause if clause[-1] in STOPS else [*(word for word in clause if word not in PAUSES), "。"]


_clause_fault = lru_cache(TEXTS_KEPT)(clause_fault)


@lru_cache(TEXTS_KEPT)
def _fault_of_wording(text: str) -> str | None:
    if repeated := stutter(text):
        return f"it repeats {repeated}"
    return next((f"it has {fault}" for fault in map(_clause_fault, split_clauses(text)) if fault), None)


@lru_cache(TEXTS_KEPT)
def _is_unfit_for_children(text: str) -> bool:
    return bool(barred_traits(text) & Trait.CHILD)


@dataclass(frozen=True)
class Guard:
    claims: Claims
    law: Law

    def fault(self, words: Sequence[str], record: Record) -> str | None:
        """Return why the normalised `words` may not be published, or None if they may."""
        text = "".join(words)
        if phrase := self.law.breach(text):
            return f"{phrase} is on the forbidden list"
        if record.traits & Trait.CHILD.value and _is_unfit_for_children(text):
            return "it is unfit for children's goods"
        if claim := self.claims.unsupported(words, record):
            return f"the product's record does not support the {claim.kind} {claim.text}"
        return _fault_of_wording(text)

    def repair(self, words: Sequence[str], record: Record) -> list[str]:
        return keep_clauses(
            words, lambda kept, clause: not (self.fault(clause, record) or stutter("".join(kept + clause)))
        )
