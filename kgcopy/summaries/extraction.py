"""Summaries made of the text's own passages, in the text's order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from kgcopy.summaries.passages import bare, openings
from kgcopy.summaries.salience import Reading
from kgcopy.summaries.wording import pattern
from kgcopy.writer.spelling import is_chinese
from knowledge.text.denial import find_denials

USUAL_SHARE, SHORTEST, LONGEST = 1 / 3, 30, 80  # of a Chinese text's characters
LETTERS_A_CHARACTER = 3
ENOUGH = 0.85  # of the length aimed at
ALSO = "还有"  # makes a sentence of a fragment that only names a thing
MOST_AFTER_OPENING = 4  # passages; more read as a list
MOST_REPEATED = 0.6  # of a passage's weight

_ENDED = re.compile(r"""[.!?。！？…][”’」』"]?$""")
_LAST_WORD = re.compile(r"(?:[0-9A-Za-z０-９.,:%/'’-]+|[零一二两三四五六七八九十百千万亿]+)$")


@dataclass(frozen=True)
class Length:
    aim: int  # characters
    most: int

    @classmethod
    def of(cls, text: str, asked: int | None, learned: int | None) -> Self:
        """A length that was asked for is never passed. Any other gives way to the end of a clause."""
        if asked:
            return cls(asked, asked)
        scale = 1 if is_chinese(text) else LETTERS_A_CHARACTER
        aim = learned or round(min(max(len(text) * USUAL_SHARE, SHORTEST * scale), LONGEST * scale))
        return cls(aim, max(2 * aim, LONGEST * scale))

    def cost(self, characters: int) -> int:
        """Return the denominator of an F score, in which what runs past the aim counts twice."""
        return characters + max(characters, self.aim)


class Task(NamedTuple):
    """A text for the pointer to summarize."""

    text: str
    title: str
    length: Length
    is_page: bool


def lead(reading: Reading, length: Length) -> str:
    """Return the opening sentences, up to the clause that comes nearest the length."""
    whole, candidates = list[str](), list[str]()
    for pieces in reading.outline.sentences:
        candidates += (_join([*whole, opening], reading) for opening in openings(pieces))
        whole.append("".join(pieces))
        if len(candidates[-1]) >= length.aim:
            break
    fitting = (candidate for candidate in candidates if len(candidate) <= length.most)
    return min(fitting, key=lambda text: abs(len(text) - length.aim), default=_cut(candidates[0], length.most))


def extract(reading: Reading, chances: Mapping[str, float], length: Length, opening: str = "") -> str:
    """Add to `opening` the passage that most raises the F score expected against a usual summary, until none does."""
    if opening and reading.outline.is_blank:
        return opening
    worth = {word: chance * (word not in opening.lower()) for word, chance in chances.items()}
    options = [
        (number, passage, len(bare(passage)) + 2, distinct, sum(map(chances.__getitem__, distinct)))
        for number, passages in enumerate(reading.passages)
        for passage, words in passages
        if (distinct := list(dict.fromkeys(words)))
    ]
    leans = [reading.outline.leans(number) for number in range(len(reading.passages))]
    chosen, gained, used = dict[int, str](), 0.0, len(opening and opening + ALSO)
    while used < ENOUGH * length.aim and not (opening and len(chosen) == MOST_AFTER_OPENING):
        scored = [
            ((gained + gain) / length.cost(used + size), -number, gain, size, passage, words)
            for number, passage, size, words, whole in options
            if number not in chosen and used + size <= length.most
            if number - 1 in chosen or not leans[number]
            if (gain := sum(map(worth.__getitem__, words))) >= (1 - MOST_REPEATED) * whole
        ]
        if not scored or max(scored)[0] <= gained / length.cost(used):
            break
        _, place, gain, size, passage, words = max(scored)
        chosen[-place], gained, used = passage, gained + gain, used + size
        worth |= dict.fromkeys(words, 0.0)
    if not chosen:
        return opening or lead(reading, length)
    passages = [chosen[number] for number in sorted(chosen)]
    is_thing = opening and reading.outline.is_list and pattern("thing").fullmatch(bare(passages[0]))
    return opening + ALSO * bool(is_thing) + _join(passages, reading)


def _join(passages: Sequence[str], reading: Reading) -> str:
    texts = [bare(passage) for passage in passages]
    pause, stop = ("，", "。") if is_chinese("".join(texts)) else ("; ", ". ")
    marks = [pause if reading.outline.is_list else stop] * (len(texts) - 1) + [stop]
    closed = (text + (mark[1:] if _ENDED.search(text) else mark) for text, mark in zip(texts, marks, strict=True))
    return "".join(closed).rstrip()


def _cut(text: str, most: int) -> str:
    """Cut a clause that is too long by itself, though never within a number, a Latin word or a denial."""
    if verdict := pattern("verdict").search(text):  # of a rumour and its verdict, the verdict matters more
        text = text[max(text.rfind(mark, 0, verdict.start()) for mark in "。！？，") + 1 :]
    if len(text) <= most:
        return text
    spans = (denial.whole for denial in find_denials(text))
    end = min((start for start, end in spans if start < most - 1 < end), default=most - 1)
    return _LAST_WORD.sub("", text[:end]).rstrip() + "…"
