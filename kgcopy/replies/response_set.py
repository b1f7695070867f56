"""The replies in use, and how those that the operator added, which no model has learned, get their turn."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcopy.replies.canonical import gist
from kgcopy.replies.intents import intent_name
from kgcopy.replies.ngrams import Weighting, text_counts
from kgcopy.replies.request import Reply
from kgcopy.replies.shipped import SHIPPED
from knowledge.text.normalizing import normalize

ALIKE = 0.5  # the cosine from which an added reply says much the same as a mined one
SAME_INTENT = 0.5  # the share of its intent's score that an added reply gets
SAME_TOPIC = 0.3  # the cosine from which a message is about an added reply


class ResponseSet:
    def __init__(self, mined: Sequence[Reply], edited: Sequence[Reply]) -> None:
        learned = {reply.id: row for row, reply in enumerate(mined)}
        intents = {reply.id: reply.intent for reply in edited}
        mined_intents = np.array([intents[reply.id] for reply in mined], str)
        self.replies = [reply for reply in edited if reply.use]
        counts = text_counts(gist(reply.reply) for reply in (*mined, *self.replies))
        self._weighting = Weighting.fit(counts, least=0)
        vectors = self._weighting.vectors(counts)
        self._shares = np.zeros((len(mined), len(self.replies)), np.float32)
        self._unlearned = []
        for place, reply in enumerate(self.replies):
            if reply.id.startswith(SHIPPED):  # it is offered for its own intent alone
                continue
            likeness = np.zeros(len(mined))
            if reply.id not in learned:
                likeness = (vectors[: len(mined)] @ vectors[[len(mined) + place]].T).toarray()[:, 0]
                likeness *= (likeness >= ALIKE) & np.array([other.tone == reply.tone for other in mined], bool)
            nearest = str(mined_intents[likeness.argmax()]) if likeness.any() else intent_name(reply.reply)
            self.replies[place] = reply = replace(reply, intent=reply.intent or nearest)
            if reply.id in learned:
                self._shares[learned[reply.id], place] = 1
            elif not reply.when:
                self._shares[:, place] = likeness + SAME_INTENT * (mined_intents == reply.intent)
                self._unlearned.append(place)
        self.by_id = {reply.id: reply for reply in self.replies}
        self._topics: csr_array = vectors[[len(mined) + place for place in self._unlearned]]
        phrases = (
            (place, re.split(r"[,、;|\n]", normalize(reply.when.replace("\n", ","))))
            for place, reply in enumerate(self.replies)
        )
        self._cues = [(cue.strip(), place) for place, cues in phrases for cue in cues if cue.strip()]

    def scores(self, merits: NDArray[np.float32]) -> NDArray[np.float32]:
        """Turn (chats, mined replies) into (chats, replies in use), which sum to 1 for a chat."""
        scores = merits @ self._shares
        return scores / np.maximum(scores.sum(1, keepdims=True), 1e-12)

    def called_up(self, message: str) -> NDArray[np.float32]:
        """Return how strongly the message's own words call for each reply: over 1 by `when`, and 0 for most."""
        calls, text = np.zeros(len(self.replies), np.float32), normalize(message)
        if self._unlearned:
            likeness = (self._topics @ self._weighting.vectors(text_counts([gist(message)])).T).toarray()[:, 0]
            calls[self._unlearned] = likeness * (likeness >= SAME_TOPIC)
        for cue, place in self._cues:
            if cue in text:
                calls[place] = max(calls[place], 1 + len(cue))  # the longer phrase is the more particular
        return calls
