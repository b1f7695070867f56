"""What a trained writer's ads are held to: the guard, and in any language the topics and length of its own pairs."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.ads.config import TITLE_KIND
from kgcopy.ads.pages import Joint, Page, joints
from kgcopy.guard.guard import Guard
from kgcopy.writer.decoding.free_words import find_free_words
from kgcopy.writer.model.vocabulary import END, Vocabulary
from kgcopy.writer.spelling import spell
from warehouse.store.stages import sample_rows

MOST_PAIRS, MOST_JOINED = 50_000, 10_000
LONGEST = 0.99  # a quantile: ads that were written to a platform's limit reach it, and only strays pass it
MOST_PULL = 0.7  # beside the share of all the ads' words that are on their pages

_CHINESE = "[一-鿿]"


class Part(NamedTuple):
    """What a writer's pairs show of ad titles, or of ad bodies."""

    free: frozenset[str]  # the words that need not be on the page
    words: int  # the most that it has, but for the odd one out
    characters: int  # with spaces
    reads_body: bool  # whether its pages had bodies

    @classmethod
    def learn(cls, pairs: pa.Table) -> Self:
        sizes = (pc.list_value_length(pairs["copy_words"]), pc.utf8_length(pairs["copy"]))
        words, characters = (math.ceil(np.quantile(size, LONGEST)) for size in sizes)
        reads_body = "heading" in pairs.column_names and pairs["details"].null_count < len(pairs)
        free = find_free_words(pairs["title_words"], pairs["copy_words"], MOST_PULL)
        return cls(free, words, characters, reads_body)


@dataclass(frozen=True)
class AdGuard:
    guard: Guard
    parts: Mapping[str | None, Part]  # by kind, for the parts that the pairs have
    is_chinese: bool  # the guard's lists of claims are; to them, every English word is a name
    joints: Mapping[Joint, float]  # the share of the ads that have each

    @classmethod
    def learn(cls, pairs: pa.Table, guard: Guard) -> Self:
        pairs = thinned(pairs, MOST_PAIRS)
        is_title = pc.equal(pairs["kind"], TITLE_KIND).fill_null(False)
        kinds = {TITLE_KIND: pairs.filter(is_title), None: pairs.filter(pc.invert(is_title))}
        parts = {kind: Part.learn(rows) for kind, rows in kinds.items() if len(rows)}
        is_chinese = pc.mean(pc.match_substring_regex(pairs["copy"], _CHINESE)).as_py() > 0.5
        ads = thinned(pairs, MOST_JOINED)["copy_words"].to_pylist()
        uses = Counter(joint for words in ads for joint in joints(words))
        return cls(guard, parts, is_chinese, {joint: count / len(ads) for joint, count in uses.items()})

    def is_topic(self, word: str, kind: str | None) -> bool:
        return word not in self.parts[kind].free and any(map(str.isalnum, word))

    def allowed(self, vocabulary: Vocabulary, pages: Sequence[Page]) -> np.ndarray:
        """Return (pages, writable words): False for the topics that are not on the page."""
        words = vocabulary.words[: vocabulary.writable]
        kinds = {page.brief.kind for page in pages}
        free = {kind: np.array([not self.is_topic(word, kind) for word in words]) for kind in kinds}
        allowed = np.stack([free[page.brief.kind] for page in pages])
        for row, page in zip(allowed, pages, strict=True):
            row[[word for word in [END, *vocabulary.encode(page.brief.title)] if END <= word < len(words)]] = True
        return allowed

    def splices(self, words: Sequence[str], page: Page) -> set[Joint]:
        """Return the neighbours that stand together neither on the page nor in any of the writer's ads."""
        return {joint for joint in joints(words) - page.joints if joint not in self.joints}

    def faults(self, words: Sequence[str], page: Page) -> list[str]:
        """Return every reason why the normalised `words` may not be published."""
        strays = [word for word in words if self.is_topic(word, page.brief.kind) and not page.has(word)]
        if self.is_chinese:
            found = [finding.reason for finding in self.guard.check(spell(words), page.evidence)]
        else:
            found = [f"{phrase} is on the forbidden list"] if (phrase := self.guard.law.breach(" ".join(words))) else []
        if not any(page.has(word) and len(word) > 1 for word in words):
            found.append("it says nothing of the page")
        if any(not any(map(str.isalnum, "".join(joint))) for joint in self.splices(words, page)):
            found.append("it has stray punctuation")
        most = self.parts[page.brief.kind].characters
        if len(" ".join(words)) > most and len(spell(words, page.record.title)) > most:  # spelling is the slow test
            found.append(f"it is over {most} characters, which the writer's own ads keep to")
        return [*found, *(f"the page does not say {word}" for word in strays)]


def thinned(pairs: pa.Table, most: int) -> pa.Table:
    return pairs.take(sample_rows(len(pairs), most, 0))
