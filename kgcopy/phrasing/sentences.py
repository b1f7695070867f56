"""Worded points as sentences: the opening that names the product, the links and the punctuation."""

from collections.abc import Sequence
from itertools import combinations
from random import Random
from typing import NamedTuple

from kgcopy.phrasing import forms
from kgcopy.phrasing.points import FUNCTION, GOODS, USE
from kgcopy.phrasing.wording import Worded

LEAST_JOINED = 0.9  # the weight of a fact that is worth setting beside another
MOST_BESIDE_NAME = 2  # facts with no reason that may stand between the name and what the goods are for


class Part(NamedTuple):
    """Words of the copy, and the point that they rest on. One punctuation mark follows each."""

    text: str
    worded: Worded | None
    subject: str = ""  # of an opening that can take a verb: 这件卫衣


class Draft(NamedTuple):
    text: str
    parts: Sequence[Part]


def opening(subject: str, worded: Worded, is_framed: bool) -> str:
    """Join the first point to `subject`, which names the product. Only an unframed name can take a verb."""
    need, worded = worded.split_need()
    if worded.reason and (worded.point.is_whole(worded.reason) or not worded.phrase):
        rest = f"，{worded.reason}"
    elif not is_framed and forms.pattern("verbs_first").match(worded.phrase):
        rest = worded.text
    elif not is_framed and worded.is_noun:
        rest = "采用" + "，".join(filter(None, [worded.phrase, worded.reason]))
    else:
        rest = f"，{worded.text}"
    return need * (not is_framed) + subject + rest


def punctuated(
    first: Part, rest: Sequence[Worded], name: str | None, closing: str | None, lot: Random, links: bool
) -> Draft:
    """Facts with no reason share a sentence, and uses come last. `links` allows words that add to the length."""
    ends = sorted((it for it in rest if it.point.role in (GOODS, USE)), key=lambda it: it.point.role == USE)
    explained = [Part(it.text, it) for it in rest if it.reason and it not in ends]
    start, bare = _beside_name(first, [Part(it.text, it) for it in rest if not it.reason and it not in ends], name)
    joined = _two_joined([first, *explained] if first.subject else explained, lot) if links else []
    points = [part.worded.point for part in joined if part.worded]
    explained = [part for part in explained if part.worded and part.worded.point not in points]
    if first.worded and first.worded.point in points:
        start, joined = joined, []
    if links and bare:
        bare[0] = _linked(bare[0], lot)
    elif links and explained and (points or len(explained) > 1):
        explained[-1] = _linked(explained[-1], lot)
    last = [*(Part(it.text, it) for it in ends), *([Part(closing, None)] if closing else [])]
    groups = [("，", start), ("，", joined), ("；", explained[:2]), ("；", explained[2:]), ("，", bare), ("。", last)]
    text = "".join(mark.join(part.text for part in parts) + "。" for mark, parts in groups if parts)
    return Draft(text, [part for _, parts in groups for part in parts])


def _two_joined(parts: Sequence[Part], lot: Random) -> list[Part]:
    """Make one sentence of two facts, if any allow it: 高腰版型，比例立刻拉开，搭配直筒剪裁，腿形看着更直."""
    gists = [(part.subject, gist) for part in parts if part.worded and (gist := _joinable(part.worded))]
    for (subject, first), (_, second) in combinations(gists, 2):
        if first.is_noun and second.is_noun and FUNCTION not in (first.point.role, second.point.role):
            is_repeated = first.phrase[-2:] == second.phrase[-2:] and forms.pattern("things").search(second.point.fact)
            other = second.point.fact if is_repeated else second.phrase
            link = lot.choice(forms.table("joins"))
            return [
                Part(f"{subject}采用{first.phrase}，{first.reason}", first),
                Part(f"{link}{other}，{second.reason}", second),
            ]
        if all(forms.pattern("aims").match(it.phrase) for it in (first, second)):
            both = subject + forms.table("both_aims").format(first.point.fact, second.point.fact)
            return [Part(f"{both}，{first.reason}", first), Part(second.reason or "", second)]
    return []


def _joinable(worded: Worded) -> Worded | None:
    is_worthy = worded.point.weight >= LEAST_JOINED and worded.point.field == "title"
    return worded.gist(after_phrase=True) if is_worthy else None


def _beside_name(first: Part, bare: list[Part], name: str | None) -> tuple[list[Part], list[Part]]:
    """Move a few attributes into the opening, as in 这条电热毯，60W功率，睡前先开. Return it and the rest."""
    subject, found, reason = first.text.partition(f"{name}，")
    are_attributes = all(part.worded and part.worded.point.field != "details" for part in bare)
    if (
        found
        and first.worded
        and first.worded.point.role == GOODS
        and are_attributes
        and 0 < len(bare) <= MOST_BESIDE_NAME
    ):
        return [Part(f"{subject}{name}", first.worded), *bare, Part(reason, first.worded)], []
    return [first], bare


def _linked(part: Part, lot: Random) -> Part:
    """Lead into the last facts, so that the copy does not read as a list."""
    text, worded, _ = part
    if not (worded and worded.phrase and text.startswith(worded.phrase)):
        return part
    if forms.pattern("takes_also").match(text):
        return Part(f"还{text}", worded)
    if worded.reason and not text.startswith(f"{worded.phrase}，"):  # the phrase is its reason's subject
        return part
    is_labelled = worded.point.field == "attributes" and not forms.pattern("statements").search(worded.phrase)
    return Part(lot.choice(forms.table("links")) + text, worded) if worded.is_noun or is_labelled else part
