"""From a message to its suggestions: the shop's own, the product's facts, the shipped replies and the learned ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from kgcopy.replies.canonical import NEUTRAL, is_bare, is_question
from kgcopy.replies.choosing import choose
from kgcopy.replies.context import lines_of
from kgcopy.replies.request import MESSAGE_CHARACTERS, Reply, Suggested
from kgcopy.replies.response_set import ResponseSet
from kgcopy.replies.shipped import SHOP, TALK
from kgcopy.replies.triage import Triaged, shipped_triage

if TYPE_CHECKING:
    from kgcopy.replies.ranking import Ranker

LONG_SHOT = 0.03  # of the best learned reply's score; a place is better left empty than given to less
LEAST_ALONE = 0.1  # the score that a learned reply needs where there are no earlier turns to go by
SURE = 0.25  # the score from which a learned reply, which knows the shop's policy, goes before the shipped one
SURELY_SAFE = 0.25  # the most risk at which small talk gets a bare okay
FROM_RECORD = "商品信息"  # the intent of an answer from the product's record

Row = dict[str, Any]  # a `message`, its `context`, and the catalog's columns of its product
Scored = list[tuple[Reply, float]]


@dataclass(frozen=True)
class Suggester:
    replies: ResponseSet
    ranker: Ranker | None = None
    knowledge: Path | None = None
    threshold: float | None = None

    def suggest(self, rows: Sequence[Row]) -> list[Suggested]:
        if not self.ranker:
            scores = np.zeros(len(self.replies.replies))
            return [self._suggested(row, scores, 0.0, "the message is unlike any that kgcopy knows") for row in rows]
        chats = [lines_of(row["context"]) for row in rows]
        triggers, merits = self.ranker.rank(chats)
        return [
            self._suggested(row, scores, trigger, self.ranker.doubt(lines, trigger, self.threshold))
            for row, lines, scores, trigger in zip(
                rows, chats, self.replies.scores(merits), triggers.tolist(), strict=True
            )
        ]

    def _suggested(self, row: Row, scores: np.ndarray, trigger: float, doubt: str | None) -> Suggested:
        if not (message := row["message"]).strip():
            return Suggested(None, "", reason="the message is blank")
        if len(message) > MESSAGE_CHARACTERS:
            return Suggested(None, "", reason=f"the message has over {MESSAGE_CHARACTERS:,} characters")
        earlier = row["context"].removesuffix(message)[-MESSAGE_CHARACTERS:].splitlines()
        triaged = shipped_triage().read(message, earlier)
        likely, unlikely = self._candidates(row, triaged, scores * (not doubt))
        chosen = choose([reply for reply, _ in likely + unlikely], len(likely))
        score_of = dict(reversed(likely + unlikely))
        return Suggested(
            None,
            "",
            [reply.reply for reply in chosen],
            [reply.intent for reply in chosen],
            [reply.tone for reply in chosen],
            [round(score_of[reply], 4) for reply in chosen],
            round(trigger, 4),
            None if chosen else doubt or "no reply in use is safe for the message",
            triaged.needs_person,
            triaged.intent.name if triaged.intent else None,
        )

    def _candidates(self, row: Row, triaged: Triaged, scores: np.ndarray) -> tuple[Scored, Scored]:
        """Return the replies worth a place, best first, and those that may only stand against them."""
        calls, replies = self.replies.called_up(row["message"]), self.replies.replies
        called = [(replies[place], float(calls[place])) for place in np.argsort(-calls)[: np.count_nonzero(calls)]]
        own = [(reply, 1.0) for reply, call in called if call > 1]
        shipped = [(reply, fit) for intent, fit in triaged.fits if (reply := self.replies.by_id.get(intent.reply.id))]
        quoted = self._quoted(row, triaged)
        if triaged.needs_person:
            return [*shipped, *quoted, *(it for it in own if not is_bare(it[0].reply))], []
        about, order = _about(row["message"], triaged), np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        added = [(reply, call) for reply, call in called if call <= 1 and _is_safe(reply, about)]
        learned = [(replies[place], float(scores[place])) for place in order if _is_safe(replies[place], about)]
        is_alone = row["context"] == row["message"]  # only the learned models read earlier turns
        least = max(LONG_SHOT * scores.max(initial=0), LEAST_ALONE * is_alone)
        likely, first = [it for it in learned if it[1] >= least], len(shipped) if is_alone else 1
        sure = [it for it in learned[:1] if it[1] >= SURE and about in (TALK, SHOP)]
        unlikely = learned[len(likely) :] if about == SHOP else []
        return [*own, *quoted, *added, *sure, *shipped[:first], *likely, *shipped[first:]], unlikely

    def _quoted(self, row: Row, triaged: Triaged) -> Scored:
        if not (row["title"] and self.knowledge):
            return []
        from kgcopy.replies.answers import answer
        from knowledge.linking.entity_file import open_reader
        from knowledge.products.record import Record

        (reading,) = open_reader(self.knowledge).read([Record.of(row)])
        text = answer(row["message"], triaged.intent, row, reading)
        return [(Reply(text, FROM_RECORD, NEUTRAL), 1.0)] if text else []


def _about(message: str, triaged: Triaged) -> str | None:
    about = triaged.intent.about if triaged.intent else None
    return None if about == TALK and (triaged.risk > SURELY_SAFE or is_question(message)) else about


def _is_safe(reply: Reply, about: str | None) -> bool:
    """Chats show a shop's policies, but not whether this product or this order is like the one that got a yes."""
    return about == TALK or (not is_bare(reply.reply) and (about == SHOP or reply.tone == NEUTRAL))
