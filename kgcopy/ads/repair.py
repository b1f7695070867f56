"""What is left of a Chinese ad body without the clauses that are false, garbled or said twice."""

from collections.abc import Sequence
from itertools import pairwise

from kgcopy.ads.guard import AdGuard
from kgcopy.ads.pages import Page
from kgcopy.guard.guard import stutter
from kgcopy.guard.repair import LEAST_REPAIRED, PAUSES, keep_clauses

ECHO = 0.5  # the share of a clause's longer words that makes it a repeat


def repair_body(words: Sequence[str], page: Page, guard: AdGuard) -> tuple[str, ...]:
    """Style gives way where it would leave nothing. A body that is mostly false comes back whole, to be declined."""

    def is_sound(before: list[str], clause: list[str]) -> bool:
        return not (guard.faults(_bare(clause), page) or stutter("".join(before + clause)))

    def reads_well(before: list[str], clause: list[str]) -> bool:
        weighty = [word for word in clause if len(word) > 1]
        echoes = sum(word in before or word in weighty[:at] for at, word in enumerate(weighty))
        bare = _bare(clause)
        run = [*(before[-1:] or [""]), *clause[: len(bare) + 1]]  # with the marks on either side
        is_spliced = not guard.splices([*before, *clause], page).isdisjoint(pairwise(run))
        return echoes < ECHO * len(weighty) and not is_spliced and bare[-1] not in ("的", "和")

    sound = keep_clauses(words, is_sound)
    if len(sound) <= LEAST_REPAIRED * len(words):
        return tuple(words)
    return _tidied(keep_clauses(sound, reads_well) or sound)


def _bare(clause: list[str]) -> list[str]:
    return [word for word in clause if word not in PAUSES]


def _tidied(words: list[str]) -> tuple[str, ...]:
    """Keep the last of several marks in a row, and end on a full stop."""
    *rest, last = (word for word, after in zip(words, [*words[1:], ""], strict=True) if not {word, after} <= PAUSES)
    return (*rest, "。" if last == ";" else last)
