"""Taking faults out of a copy. Repair only deletes: it never puts words in a writer's mouth."""

from collections.abc import Callable, Sequence
from itertools import groupby

from kgcopy.guard.findings import Finding
from tagging.clauses import ends_sentence, patterns, split_clauses

STOPS = frozenset("。!?;~…")
PAUSES = STOPS | {","}
LEAST_REPAIRED = 0.4  # the share of a copy that must be left once the guard has cut it

_CLOSERS = "，,、；;：:。.！!？?~～… \t\r\n"

Clause = list[str]  # its words, then its closing punctuation


def without_findings(copy: str, findings: Sequence[Finding], whole_length: int) -> str | None:
    """Cut each clause that has a finding, with those that hang on it. Return None if too little is left."""
    clauses, faulty, start = [], set(), 0
    for text in split_clauses(copy):
        words = text.rstrip(_CLOSERS)
        clauses.append([words, text[len(words) :]])
        if any(finding.start < start + len(text) and start < finding.end for finding in findings):
            faulty.add(id(clauses[-1]))
        start += len(text)
    stop = "." if copy.isascii() else "。"
    kept = _kept(clauses, lambda _, clause: id(clause) not in faulty, lambda clause: [clause[0], stop])
    left = "".join(map("".join, kept)).strip()
    return left if len(left) > LEAST_REPAIRED * whole_length else None


def keep_clauses(words: Sequence[str], is_sound: Callable[[list[str], Clause], bool]) -> list[str]:
    """Return `words` without the clauses that fail `is_sound(kept, clause)`, or that hang on one that does."""

    def closed(clause: Clause) -> Clause:
        return [*(word for word in clause if word not in PAUSES), "。"]

    kept = _kept(cut_clauses(words), is_sound, closed)
    if kept and kept[-1][-1] not in STOPS:
        kept[-1] = closed(kept[-1])
    return [word for clause in kept for word in clause]


def _kept(
    clauses: Sequence[Clause], is_sound: Callable[[list[str], Clause], bool], closed: Callable[[Clause], Clause]
) -> list[Clause]:
    kept: list[Clause] = []
    words: list[str] = []
    dropping = False
    for clause in clauses:
        dropping = (dropping and has_role(clause, "leans back")) or not is_sound(words, clause)
        if not dropping:
            kept.append(clause)
            words += clause
            continue
        while kept and not ends_sentence(kept[-1][-1]) and has_role(kept[-1], "leads on"):
            del words[-len(kept.pop()) :]
        if kept and not ends_sentence(kept[-1][-1]) and (ends_sentence(clause[-1]) or clause is clauses[-1]):
            words[-len(kept[-1]) :] = kept[-1] = closed(kept[-1])
    return kept


def cut_clauses(words: Sequence[str]) -> list[Clause]:
    clauses: list[Clause] = []
    for is_pause, run in groupby(words, PAUSES.__contains__):
        if not is_pause:
            clauses.append(list(run))
        elif clauses:
            clauses[-1] += run
    return clauses


def has_role(clause: Sequence[str], role: str) -> bool:
    """Tell whether a clause `leads on` to the next, `leans back` on the last, or `breaks off`."""
    return bool(patterns("clause_links")[role].search("".join(word for word in clause if word not in PAUSES)))
