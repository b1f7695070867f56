"""From exchanges to the response set with its intents, the matcher, and the texts that the writer is to learn."""

import logging
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from kgcopy.guard.law import Law
from kgcopy.replies.canonical import reply_id, tone
from kgcopy.replies.context import lines_of
from kgcopy.replies.excerpts import excerpts
from kgcopy.replies.intents import find_intents
from kgcopy.replies.matcher import Matcher
from kgcopy.replies.mining import mine
from kgcopy.replies.ngrams import text_vectors
from kgcopy.replies.request import Reply
from kgcopy.replies.set_file import as_table
from warehouse.store.stages import save_tables

logger = logging.getLogger(__name__)

MOST_EXCHANGES = 100_000  # the models learn from the last ones; the set is mined from all


@dataclass(frozen=True)
class Learned:
    replies: list[Reply]
    matcher: Matcher
    texts: pa.Table
    coverage: float  # the share of the exchanges that have a reply in the set
    withheld: dict[str, int]

    def save(self, folder: Path) -> None:
        save_tables(folder, replies=as_table(self.replies))
        self.matcher.save(folder)


def learn(exchanges: pa.Table, least: int, law: Law) -> Learned:
    mined = mine(exchanges, least, law)
    logger.info(
        "Mined %d replies from %s exchanges; learning when they are sent", len(mined.replies), f"{len(exchanges):,}"
    )
    start = max(len(exchanges) - MOST_EXCHANGES, 0)
    chats, answers = [*map(lines_of, exchanges["context"][start:].to_pylist())], mined.answers[start:]
    texts, counts = (mined.replies[name].to_pylist() for name in ("reply", "count"))
    intents = find_intents(texts, answers.T @ text_vectors("".join(lines[:1]) for lines in chats))
    replies = [
        Reply(text, intent, tone(text), count=count, id=reply_id(text))
        for text, intent, count in zip(texts, intents, counts, strict=True)
    ]
    pairs = excerpts(chats, exchanges["session"][start:].to_pylist(), mined, least)
    coverage = float((mined.answers.sum(1) > 0).mean())
    return Learned(replies, Matcher.fit(chats, answers), pairs, coverage, mined.withheld)
