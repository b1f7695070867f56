"""Telling shelf names from the rest of the copy, with a classifier trained at each build.

One model reads a phrase's spelling, and needs no corpus. Where enough labelled phrases occur in the copy, two more
read its word vectors and its neighbours, and boosted trees weigh the three against the phrase's statistics.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import rjieba
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from knowledge.linking.kinds import NEED_KINDS, THING_KINDS
from knowledge.text.normalizing import normalize
from knowledge.vectors.word_vectors import Matrix, WordVectors, unit
from tagging.mining.candidates import Candidates
from tagging.mining.ngrams import Ids, Reals
from tagging.wordlists import read_list

UNSURE_KINDS = ("style", "function")  # in a knowledge base these hold 长袖 and 半自动 beside 复古 and 防水
FEWEST_EXAMPLES = 100  # of shelf names and of junk in the copy, to learn from how they are used
EVEN_EXAMPLES = 400  # with this many, use counts as much as spelling


@dataclass(frozen=True)
class Guesses:
    """An entry for each candidate."""

    chance: Reals  # of being a shelf name
    by_use: Reals  # the same by its neighbours alone; a half where the texts are too few to tell
    kinds: list[str]


def shipped_labels() -> dict[str, str]:
    """Return each model-labelled phrase with its kind, or with the reason why it is no shelf name."""
    return dict(read_list("labelled_phrases"))


def entity_kinds(entities: pa.Table) -> dict[str, str]:
    """Return the kind of each name. A name with several senses is a shelf name if one of them is."""
    order = [*THING_KINDS, *UNSURE_KINDS, *(kind for kind in NEED_KINDS if kind not in UNSURE_KINDS)]
    kinds: dict[str, str] = {}
    for kind in order:
        names = entities["name"].filter(pc.equal(entities["kind"], kind))
        kinds |= dict.fromkeys(map(normalize, names.to_pylist()), kind)
    return kinds


def classify(
    candidates: Candidates, labels: Mapping[str, str], kinds: Mapping[str, str], vectors: WordVectors, seed: int
) -> Guesses:
    count = len(candidates.phrases)
    phrases = [*candidates.phrases, *sorted(labels.keys() - set(candidates.phrases))]
    taught = np.flatnonzero([phrase in labels for phrase in phrases])
    answers = np.array([labels[phrases[at]] for at in taught])
    usable = np.isin(answers, NEED_KINDS)
    roles = {**kinds, **labels}
    spelling = CountVectorizer(analyzer=lambda phrase: _clues(phrase, roles, kinds), binary=True, dtype=np.float32)
    spelt = spelling.fit([phrases[at] for at in taught]).transform(phrases)

    by_spelling = _log_odds(spelt, taught, usable, 1.0, seed)[:count]
    chance, by_company = expit(by_spelling), np.full(count, 0.5)
    seen, seen_usable = taught[taught < count], usable[taught < count]
    examples = np.bincount(seen_usable, minlength=2).min()
    if examples >= FEWEST_EXAMPLES:
        meanings = _meanings(candidates.pieces, vectors)
        company = TfidfTransformer().fit_transform(candidates.contexts.sqrt())
        opinions = [_log_odds(view, seen, seen_usable, 3.0, seed) for view in (meanings, company)]
        by_company = expit(opinions[1])
        evidence = np.column_stack([by_spelling, *opinions, candidates.measures])
        trees = HistGradientBoostingClassifier(
            learning_rate=0.05,
            max_depth=4,
            monotonic_cst=[1, 1, 1] + [0] * candidates.measures.shape[1],
            early_stopping=False,
            random_state=seed,
        )
        by_use = trees.fit(evidence[seen], seen_usable).predict_proba(evidence)[:, 1]
        chance += (by_use - chance) * examples / (examples + EVEN_EXAMPLES)
    kind = LogisticRegression(C=3, max_iter=300).fit(spelt[taught[usable]], answers[usable]).predict(spelt[:count])
    return Guesses(chance, by_company, kind.tolist())


def _clues(phrase: str, roles: Mapping[str, str], kinds: Mapping[str, str]) -> Iterator[str]:
    """Yield the features of a phrase's spelling. Its own label is never among them, only those of its parts."""
    marked = f"^{phrase}$"
    yield from phrase
    yield from (marked[at : at + size] for size in (2, 3) for at in range(len(marked) - size + 1))
    words, speech = zip(*rjieba.tag(phrase, False), strict=True)
    yield from (f"length {len(phrase)}", f"speech {speech}", f"opens {speech[0]}", f"closes {speech[-1]}")
    yield f"shape {[len(word) for word in words]}"
    if kinds.get(phrase) in UNSURE_KINDS:
        yield f"listed {kinds[phrase]}"
    for cut in range(1, len(phrase)):
        head, tail = roles.get(phrase[:cut]), roles.get(phrase[cut:])
        if head or tail:
            yield from (f"head {head}", f"tail {tail}", f"parts {head} {tail}")
            yield from (f"{phrase[:cut]} then {tail}", f"{head} then {phrase[cut:]}")


def _meanings(pieces: Sequence[tuple[str, ...]], vectors: WordVectors) -> Matrix:
    """Return the vectors of each phrase's first and last word, side by side; zero for a word without one."""
    rows = np.array([[vectors.rows.get(words[end], -1) for end in (0, -1)] for words in pieces])
    return (unit(vectors.matrix[rows]) * (rows >= 0)[:, :, None]).reshape(len(pieces), -1)


def _log_odds(
    features: Matrix | sparse.csr_array, taught: Ids, usable: NDArray[np.bool_], c: float, seed: int
) -> Reals:
    """Score every row. A labelled row is scored by a model that never saw it, so the trees see honest scores."""
    model = LogisticRegression(C=c, solver="liblinear", random_state=seed)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    scores = model.fit(features[taught], usable).decision_function(features)
    scores[taught] = cross_val_predict(model, features[taught], usable, cv=folds, method="decision_function")
    return scores
