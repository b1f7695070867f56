"""Choosing the words for each selling point, so that no two points echo each other."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from kgcopy.phrasing import forms
from kgcopy.phrasing.points import MATERIAL, Point
from kgcopy.phrasing.taste import Taste

# On a wording's merit: for naming the fact itself, for each pair of characters already used, and by lot
WHOLE, ECHO, CHANCE = 0.6, -0.25, 0.5
STRONG = 1  # the weight of a point that may repeat one pair of characters; others may repeat none
TIGHT_CLAUSE = 14  # characters of a fact and its reason that read well with no comma between
LEAST_GIST = 6


class Worded(NamedTuple):
    point: Point
    phrase: str
    reason: str | None

    @property
    def text(self) -> str:
        phrase, reason = self.phrase, self.reason
        if not (reason and phrase) or self.point.is_whole(reason):
            return reason or phrase
        clause = reason.split("，")[0]
        is_subject = self.point.field != "details" and self.is_noun and "，" in reason
        is_predicate = (self.point.role == MATERIAL and len(clause) <= 6) or forms.pattern("predicates").match(reason)
        is_tight = is_subject and is_predicate and len(phrase + clause) <= TIGHT_CLAUSE
        return phrase + "，" * (not is_tight) + reason

    @property
    def is_noun(self) -> bool:
        """Whether the phrase names a thing, which can be a subject or follow 采用."""
        return bool(forms.pattern("nouns").search(self.phrase)) and not forms.pattern("verbs_first").match(self.phrase)

    def split_need(self) -> "tuple[str, Worded]":
        """A reason may open on the shopper's need, as a question. The product's name then comes as the answer."""
        need, mark, rest = (self.reason or "").rpartition("？")
        return need + mark, self._replace(reason=rest or None)

    def gist(self, after_phrase: bool = False) -> "Worded | None":
        """Keep the answer to a question, or the reason's last clause if that can stand alone.

        That of a reason which names its fact can stand only `after_phrase`.
        """
        need, answer = self.split_need()
        if need:
            return answer
        *rest, last = (self.reason or "").split("，")
        can_stand = (
            rest
            and len(last) >= LEAST_GIST
            and not (forms.pattern("leans_back").match(last) or forms.pattern("no_gist").search(last))
        )
        names_fact = self.point.fact.lower() in (last if after_phrase else self.reason or "").lower()
        return self._replace(reason=last) if can_stand and not names_fact else None


class Wordsmith:
    """Words the points of one copy in turn, in up to `most` ways. No clause of the copies in `said` is used again."""

    def __init__(
        self, passes: Callable[[str], bool], taste: Taste, lot: Random, said: Collection[str], most: int
    ) -> None:
        self._passes, self._taste, self._lot, self._said = passes, taste, lot, said
        self._most = most
        self._used: set[str] = set()

    def explained(self, point: Point, follows_name: bool = False) -> list[Worded]:
        """Return the best wordings. A fact that ends the product's name is not named again just after it."""
        phrase = "" if follows_name else self._phrase(point)
        if len(point.fact) == 2 and point.fact in self._used and not point.is_stated and point.phrases:
            return []  # 透气, after 纯棉吸汗透气
        offered = dict.fromkeys([*point.reasons, *(() if follows_name else self._taste.passages(point))])
        merits = {reason: self._merit(point, phrase, reason, len(offered) > 1) for reason in offered}
        ranked = (Worded(point, phrase, reason) for reason in sorted(merits, key=lambda reason: -merits[reason]))
        new = (
            it for it in ranked if not (follows_name and point.is_whole(it.reason or "")) and self._is_fresh(it.text)
        )
        best = list(
            islice(
                (it for it in new if len(self._echoes(it)) <= (point.weight >= STRONG) and self._passes(it.text)),
                self._most,
            )
        )
        self._used.update(_pairs(best[0].text) if best else ())
        return best

    def bare(self, point: Point) -> Worded | None:
        worded = Worded(point, self._phrase(point), None)
        return worded if worded.phrase and self._is_fresh(worded.phrase) and self._passes(worded.phrase) else None

    def _phrase(self, point: Point) -> str:
        def merit(phrase: str) -> float:
            echoes = self._used.intersection(_pairs(phrase))
            return self._taste.liking(point, phrase) + 3 * ECHO * len(echoes) + CHANCE * self._lot.random()

        return max(point.phrases, key=merit) if len(point.phrases) > 1 else next(iter(point.phrases), "")

    def _merit(self, point: Point, phrase: str, reason: str, has_rivals: bool) -> float:
        liking = self._taste.liking(point, reason) if has_rivals else 0
        echoes = self._echoes(Worded(point, phrase, reason))
        return (
            liking
            + WHOLE * (point.is_whole(reason) + ("？" in reason))
            + ECHO * len(echoes)
            + CHANCE * self._lot.random()
        )

    def _echoes(self, worded: Worded) -> set[str]:
        return self._used.intersection(_pairs(worded.text)).difference(_pairs(worded.point.fact))

    def _is_fresh(self, text: str) -> bool:
        return not any(clause in earlier for clause in text.split("，") for earlier in self._said)


def _pairs(text: str) -> Iterator[str]:
    """Yield the pairs of characters that a reader would notice twice."""
    pairs = (run[at : at + 2] for run in re.findall(r"[一-鿿]+", text) for at in range(len(run) - 1))
    return (pair for pair in pairs if pair not in forms.words("unnoticed"))
