"""What tuning maximises: predicted clicks, less all the ways in which a click model can be gamed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from kgcopy.ads.clicks import ClickModel
from kgcopy.ads.guard import AdGuard, thinned
from kgcopy.ads.pages import Joint, Page, joints

# The unit is one standard deviation of the click model's scores.
FAULT = 0.5  # for each of the guard's reasons
SPLICE = 0.25  # for each two words that stand together neither on the page nor in any of the writer's pairs
REPETITION = 5.0  # for a text that is all repeats
SAMENESS = 3.5  # for a text that adds to its page only what every other text adds to its own
STOCK = 1.0  # for a text with a stock phrase, which also earns no clicks
STOCK_SHARE = 0.08  # wording is stock once it is added to this share of the pages, beyond twice its share of the pairs
DRIFT = 4.0  # for a text with none of the topics of the page's title
LEAST_TOPICS, MOST_TOPICS = 0.1, 0.8  # bounds on the share of them that a text must keep
SPARING = 0.25  # the quantile of the writer's pairs that sets that share; asking more stuffs the title into every text
MOST_PAIRS = 10_000


class Verdicts(NamedTuple):
    """One value for each text."""

    score: np.ndarray  # the click model's
    reward: np.ndarray
    faults: np.ndarray
    repetition: np.ndarray
    sameness: np.ndarray
    topics: np.ndarray  # the share of the title's topic words that are kept


@dataclass(frozen=True)
class Reward:
    clicks: ClickModel
    guard: AdGuard
    enough_topics: Mapping[str | None, float]  # by kind

    @classmethod
    def learn(cls, clicks: ClickModel, guard: AdGuard, pairs: pa.Table) -> Self:
        kept = defaultdict(list)
        for pair in thinned(pairs, MOST_PAIRS).to_pylist():
            page = Page.of_pair(pair)
            if page.brief.kind in guard.parts:
                kept[page.brief.kind].append(_kept(pair["copy_words"], page, guard))
        usual = {kind: float(np.quantile(kept[kind] or 1, SPARING)) for kind in guard.parts}
        enough = {kind: min(max(share, LEAST_TOPICS), MOST_TOPICS) for kind, share in usual.items()}
        return cls(clicks, guard, enough)

    def judge(self, texts: Sequence[Sequence[str]], pages: Sequence[Page]) -> Verdicts:
        """`texts` has one text for each page, and then perhaps more such rounds."""
        added, pages = _added(texts, pages), [*pages] * (len(texts) // len(pages))
        sameness = np.array([sum(shares.values()) for shares in added]) / [len(words) + 1 for words in texts]
        fresh = list(map(self._without_stock, texts, pages, added))
        earned = self.clicks.score([" ".join(words) for words in fresh])
        has_stock = np.array([len(kept) < len(words) for kept, words in zip(fresh, texts, strict=True)])
        score, scale = self.clicks.score([" ".join(words) for words in texts]), self.clicks.scale
        faults, splices, repeats, topics = np.array([self._measure(*case) for case in zip(texts, pages, strict=True)]).T
        ceilings = np.where(faults, -scale.ceiling, scale.ceiling)  # what cannot run is worse than what is dull
        appeal = np.min([score, earned, ceilings], 0) / (scale.spread or 1)
        drift = np.maximum(1 - topics / [self.enough_topics[page.brief.kind] for page in pages], 0)
        reward = appeal - FAULT * faults - SPLICE * splices - REPETITION * repeats - DRIFT * drift
        reward -= SAMENESS * sameness + STOCK * has_stock
        return Verdicts(score, reward, faults, repeats, sameness, topics)

    def _without_stock(self, words: Sequence[str], page: Page, added: Mapping[Joint, float]) -> list[str]:
        """Left to itself, tuning finds the click model's favourite phrase and puts it in every ad."""
        usual = self.guard.joints
        stock = [added.get(joint, 0) > STOCK_SHARE + 2 * usual.get(joint, 0) for joint in pairwise(["", *words, ""])]
        spare = Counter(words) - Counter(page.brief.title)
        sided = zip(words, pairwise(stock), strict=True)
        return [word for word, sides in sided if not (any(sides) and spare[word])]

    def _measure(self, words: Sequence[str], page: Page) -> tuple[int, int, float, float]:
        # A title that has "the" twice excuses an ad that does. A Chinese one is only stuffed with keywords.
        excused = Counter(() if self.guard.is_chinese else page.title)
        uses = Counter(word for word in words if len(word) > 1)
        repeats = sum(max(count - (excused[word] or 1), 0) for word, count in uses.items())
        return (
            len(self.guard.faults(words, page)),
            len(self.guard.splices(words, page)),
            repeats / (uses.total() or 1),
            _kept(words, page, self.guard),
        )


def _kept(words: Sequence[str], page: Page, guard: AdGuard) -> float:
    topics = {word for word in page.title if guard.is_topic(word, page.brief.kind)}
    return len(topics.intersection(words)) / len(topics) if topics else 1.0


def _added(texts: Sequence[Sequence[str]], pages: Sequence[Page]) -> list[dict[Joint, float]]:
    """Return the joints that each text adds to its page, with the share of other pages whose first text does too."""
    added = [joints(words) - page.joints for words, page in zip(texts, cycle(pages))]
    firsts, others = added[: len(pages)], max(len(pages) - 1, 1)
    uses = Counter(joint for first in firsts for joint in first)
    return [
        {joint: (uses[joint] - (joint in first)) / others for joint in sorted(own)}
        for own, first in zip(added, cycle(firsts))
    ]
