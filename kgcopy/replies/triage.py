"""What a message is about, and whether it needs a person: a classifier fitted to the shipped examples on first use."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick, MatchKind
from scipy.sparse import csr_array
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from kgcopy.replies.ngrams import Weighting, hashed, ngrams
from kgcopy.replies.request import SUGGESTIONS
from kgcopy.replies.shipped import SENSITIVE, Intent, shipped_intents
from knowledge.glossary import glossary_entities
from knowledge.text.normalizing import normalize
from warehouse.resources import shipped_toml

RISKY = 0.3  # the chance of a sensitive topic from which a person is asked; a needless alarm costs less than a miss
SURELY_RISKY = 0.8  # the same for one clause of a message, or an earlier turn
LEAST_FIT = 0.17  # an intent's score is about 1 for its own examples, and 0 for those of others
CLOSE = 0.6  # of the best intent's score, for another to be offered
CONCEPT_WEIGHT, PAIR_WEIGHT, MASKED_WEIGHT = 2.0, 0.6, 0.7  # beside a character's; set by cross-validation
EARLIER_TURNS = 2
# A question is the same whichever goods, material or part it is asked of.
MASKS = {"product": "□", "material": "△", "style": "◇", "part": "○", "function": "☆"}

_CLAUSE = re.compile(r"[^,。;!?\s]{4,}")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Triaged(NamedTuple):
    fits: list[tuple[Intent, float]]  # the likely intents, best first; none for a message unlike all the examples
    risk: float

    @property
    def intent(self) -> Intent | None:
        return self.fits[0][0] if self.fits else None

    @property
    def needs_person(self) -> bool:
        return bool(self.intent and self.intent.about == SENSITIVE)


class Triage:
    def __init__(self, intents: Sequence[Intent]) -> None:
        self._intents, concepts = intents, shipped_toml(__package__, "concepts.toml")
        things = ((name.lower(), it) for kind in MASKS for name, it in glossary_entities(kind).items() if len(name) > 1)
        self._concepts = {name: "colour" if it.parent == "颜色" else it.kind or "" for name, it in things}
        for concept, words in (*concepts["alike"].items(), *concepts["certain"].items()):
            self._concepts |= dict.fromkeys(words.split(), concept)
        self._finder = AhoCorasick(list(self._concepts), MatchKind.LeftmostLongest)
        self._is_sensitive = np.array([intent.about == SENSITIVE for intent in intents])
        self._topics = {intents[place].name: place for place in np.flatnonzero(self._is_sensitive).tolist()}

        labels = np.repeat(np.arange(len(intents)), [len(intent.examples) for intent in intents])
        counts = self._counts(normalize(example) for intent in intents for example in intent.examples)
        self._weighting = Weighting.fit(counts, least=0)  # unknown words make a message less like any example
        vectors = self._weighting.vectors(counts)
        self._risk = LogisticRegression(C=20, solver="liblinear", random_state=0)
        self._risk.fit(vectors, self._is_sensitive[labels])
        self._fits = KernelRidge(alpha=0.5).fit(vectors, np.eye(len(intents), dtype=np.float32)[labels])

    def read(self, message: str, earlier: Sequence[str] = ()) -> Triaged:
        """A sensitive clause counts though the rest is everyday, and so does a sensitive turn just before."""
        text = normalize(message)
        parts = [text, *_CLAUSE.findall(text), *map(normalize, earlier[-EARLIER_TURNS:])]
        vectors = self._weighting.vectors(self._counts(parts))
        risks, fits = self._risk.predict_proba(vectors)[:, 1], self._fits.predict(vectors)
        for row, part in enumerate(parts):
            for topic in self._topics.keys() & map(self._concepts.get, self._finder.find_matches_as_strings(part)):
                risks[row] = 1
                fits[row, self._topics[topic]] += 1
        alarms = np.flatnonzero(risks >= [RISKY, *[SURELY_RISKY] * (len(parts) - 1)])
        if len(alarms):
            best, risk = np.where(self._is_sensitive, fits[alarms[0]], -np.inf).argmax(), float(risks[alarms[0]])
            return Triaged([(self._intents[int(best)], risk)], risk)
        everyday = np.where(self._is_sensitive, 0, fits[0]).clip(max=1)
        likely = [
            place
            for place in np.argsort(-everyday)[:SUGGESTIONS]
            if everyday[place] >= max(LEAST_FIT, CLOSE * everyday.max())
        ]
        return Triaged([(self._intents[place], float(everyday[place])) for place in likely], float(risks[0]))

    def _counts(self, texts: Iterable[str]) -> csr_array:
        def weighted(text: str) -> dict[str, float]:
            words = self._finder.find_matches_as_strings(text)
            concepts = [f"<{name}>" for word in words if (name := self._concepts[word]) not in MASKS]
            masked = reduce(lambda it, word: it.replace(word, MASKS.get(self._concepts[word], word)), words, text)
            grams = {gram: PAIR_WEIGHT if " " in gram else 1 for gram in [*ngrams(_NUMBER.sub("0", masked)), *words]}
            return dict.fromkeys(text, MASKED_WEIGHT) | grams | dict.fromkeys(concepts, CONCEPT_WEIGHT)

        return hashed(weighted(text).items() for text in texts)


@cache
def shipped_triage() -> Triage:
    return Triage(shipped_intents())
