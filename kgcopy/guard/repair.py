"""Taking faults out of a copy. Repair only deletes: it never puts words in a writer's mouth."""

import re
from collections.abc import Sequence
from itertools import accumulate

from kgcopy.guard.findings import Finding
from tagging.clauses import ends_sentence, patterns, split_clauses

STOPS = frozenset("。!?;~…")
PAUSES = STOPS | {","}
LEAST_REPAIRED = 0.4  # the share of a copy that must be left once the guard has cut it

_CLOSING = re.compile(r"[，,、；;：:。.！!？?~～…\s]*\Z")


def without_findings(copy: str, findings: Sequence[Finding], whole_length: int) -> str | None:
    """Cut each clause that has a finding, with those that hang on it. Return None if too little is left."""
    clauses = split_clauses(copy)
    ends = list(accumulate(map(len, clauses)))
    is_sound = [
        not any(it.start < end and end - len(clause) < it.end for it in findings)
        for clause, end in zip(clauses, ends, strict=True)
    ]
    text = ""
    for place, closes in _kept(clauses, is_sound, [ends_sentence(clause) for clause in clauses]):
        text += _closed(clauses[place]) if closes else clauses[place]
    return text.strip() if len(text.strip()) > LEAST_REPAIRED * whole_length else None


def _kept(clauses: Sequence[str], is_sound: Sequence[bool], is_last: Sequence[bool]) -> list[tuple[int, bool]]:
    """Return the places of the clauses that stay, and whether each must now close its sentence."""
    kept: list[tuple[int, bool]] = []
    dropping = False
    for place, clause in enumerate(clauses):
        dropping = (dropping and has_role(clause, "leans back")) or not is_sound[place]
        if not dropping:
            kept.append((place, False))
            continue
        while kept and not (is_last[kept[-1][0]] or kept[-1][1]) and has_role(clauses[kept[-1][0]], "leads on"):
            kept.pop()
        if kept and not is_last[kept[-1][0]] and (is_last[place] or place == len(clauses) - 1):
            kept[-1] = kept[-1][0], True
    return kept


def _closed(clause: str) -> str:
    return clause[: len(clause) - len(_CLOSING.findall(clause)[0])] + ("." if clause.isascii() else "。")


def has_role(clause: Sequence[str], role: str) -> bool:
    """Tell whether a clause `leads on` to the next, `leans back` on the last, or `breaks off`."""
    return bool(patterns("clause_links")[role].search("".join(word for word in clause if word not in PAUSES)))
