"""What a shop's chats taught: the trigger, and the two rankers of its replies. Importing this loads torch."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kgcopy.replies.canonical import gist
from kgcopy.replies.matcher import Chats, Floats, Matcher
from kgcopy.replies.search import TrieSearch
from kgcopy.replies.set_file import load_mined
from kgcopy.writer.text_writer import TextWriter

BEAM = 16
WRITER_SHARE = 0.1  # the best in validation; alone, the writer ranks worse than the matcher
SPECIFICITY = 0.3  # a reply's chance is divided by its count to this power
FAMILIAR = 0.55  # the share of its n-grams that a chat must have in common with the logs


@dataclass(frozen=True)
class Ranker:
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

    def doubt(self, lines: list[str], trigger: float, threshold: float | None) -> str | None:
        """Return why none of the learned replies should be offered."""
        least = float(self.matcher.threshold[0]) if threshold is None else threshold
        if least and self.matcher.familiarity([lines])[0] < FAMILIAR:
            return "the message is unlike any in the chats"
        if trigger < least:
            chance, needed = math.floor(100 * trigger), math.ceil(100 * least)
            return f"the message needs its own answer: the set has a {chance}% chance of holding it, under {needed}%"
        return None
