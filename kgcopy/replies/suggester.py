"""From conversations to suggestions: the trigger, the two rankers and the choice of three."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kgcopy.replies.canonical import gist
from kgcopy.replies.choosing import choose
from kgcopy.replies.context import lines_of
from kgcopy.replies.matcher import Chats, Floats, Matcher
from kgcopy.replies.request import MESSAGE_CHARACTERS, Asked, Suggested
from kgcopy.replies.response_set import ResponseSet
from kgcopy.replies.search import TrieSearch
from kgcopy.replies.set_file import load_mined
from kgcopy.writer.text_writer import TextWriter

BEAM = 16
WRITER_SHARE = 0.1  # the best in validation; alone, the writer ranks worse than the matcher
SPECIFICITY = 0.3  # a reply's chance is divided by its count to this power
LONG_SHOT = 0.03  # of the best reply's score; a place is better left empty than given to less
FAMILIAR = 0.55  # the share of its n-grams that a chat must have in common with the logs


@dataclass(frozen=True)
class Suggester:
    matcher: Matcher
    search: TrieSearch

    @classmethod
    def load(cls, model: Path, writer: Path) -> Self:
        mined = load_mined(model)
        gists, counts = [gist(reply.reply) for reply in mined], [reply.count for reply in mined]
        # One message is far too little work to pay for a trip to a GPU.
        return cls(Matcher.load(model), TrieSearch(TextWriter.load(writer, "cpu"), gists, counts))

    def rank(self, chats: Chats) -> tuple[Floats, Floats]:
        """`Matcher.predict`, with the writer's opinion mixed in, and replies that suit any message marked down."""
        triggers, matched = self.matcher.predict(chats)
        found = self.search.chances(chats, BEAM)
        mixed = matched + WRITER_SHARE * (found / np.maximum(found.sum(1, keepdims=True), 1e-30) - matched)
        return triggers, mixed / self.search.counts**SPECIFICITY

    def suggest(self, asked: Sequence[Asked], replies: ResponseSet, threshold: float | None) -> list[Suggested]:
        chats = [lines_of(question.context) for question in asked]
        triggers, merits = self.rank(chats)
        least = float(self.matcher.threshold[0]) if threshold is None else threshold
        rows = zip(asked, triggers.tolist(), self.matcher.familiarity(chats), replies.scores(merits), strict=True)
        return [
            _suggested(question, replies, scores, trigger, _doubt(trigger, least, familiarity))
            for question, trigger, familiarity, scores in rows
        ]


def _doubt(trigger: float, least: float, familiarity: float) -> str | None:
    if least and familiarity < FAMILIAR:
        return "the message is unlike any in the chats"
    if trigger < least:
        chance, needed = math.floor(100 * trigger), math.ceil(100 * least)
        return f"the message needs its own answer: the set has a {chance}% chance of holding it, under {needed}%"
    return None


def _suggested(asked: Asked, replies: ResponseSet, scores: Floats, trigger: float, doubt: str | None) -> Suggested:
    if not asked.message.strip():
        return Suggested(asked.id, asked.message, reason="the message is blank")
    if len(asked.message) > MESSAGE_CHARACTERS:
        return Suggested(asked.id, asked.message, reason=f"the message has over {MESSAGE_CHARACTERS:,} characters")
    calls = replies.called_up(asked.message)
    places = [place for place in np.lexsort([-scores, -calls]) if calls[place] or (scores[place] and not doubt)]
    likely = (calls[places] > 0) | (scores[places] >= LONG_SHOT * scores.max(initial=0))
    chosen = choose([replies.replies[place] for place in places], int(likely.sum()))
    score_of = {replies.replies[place].id: round(float(scores[place]), 4) for place in places}
    return Suggested(
        asked.id,
        asked.message,
        [reply.reply for reply in chosen],
        [reply.intent for reply in chosen],
        [reply.tone for reply in chosen],
        [score_of[reply.id] for reply in chosen],
        round(trigger, 4),
        None if chosen else doubt or "no reply in use fits the message",
    )
