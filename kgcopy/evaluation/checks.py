"""Whether `write` does as its controls ask. A title that it declines is no case."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from kgcopy.evaluation.request import Check
from kgcopy.writer.model.vocabulary import most_common
from knowledge.text.normalizing import normalize

Write = Callable[..., list[str]]  # controls -> the copies for some held-out titles

LENGTHS = (30, 60, 90)
MOST_ASPECTS = 6
JUDGE_PAIRS = 20_000


def tally(check: str, outcomes: Iterable[bool]) -> Iterator[Check]:
    if passes := [bool(outcome) for outcome in outcomes]:
        yield Check(check, round(100 * sum(passes) / len(passes), 1), len(passes))


def check_aspects(write: Write, training: pa.Table, held_out: pa.Table, known: Sequence[str]) -> Iterator[Check]:
    """The judge is logistic regression on characters, fitted to the stated aspects if the pairs have any."""
    aspects = [aspect for aspect in most_common(training["aspect"], 1, MOST_ASPECTS) if aspect in known]
    are_stated = set(aspects) <= set(training["stated_aspect"].to_pylist())
    column = "stated_aspect" if are_stated else "aspect"
    if len(aspects) < 2:
        return
    training, held_out = (pairs.filter(pc.field(column).isin(aspects))[:JUDGE_PAIRS] for pairs in (training, held_out))
    judge = make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True, max_features=50_000),
        LogisticRegression(C=3, class_weight="balanced", max_iter=300),
    ).fit(training["copy"].to_pylist(), training[column].to_pylist())

    def found(copies: list[str]) -> list[str]:
        return list(judge.predict(copies)) if copies else []

    verdicts = zip(found(held_out["copy"].to_pylist()), held_out[column].to_pylist(), strict=True)
    yield from tally("the judge finds held-out copy's aspect", (verdict == aspect for verdict, aspect in verdicts))
    for name, raw in (("--aspect", False), ("--raw --aspect", True)):
        outcomes = (verdict == aspect for aspect in aspects for verdict in found(write(aspect=aspect, raw=raw)))
        yield from tally(f"the judge finds the {name} asked for", outcomes)


def check_lengths(write: Write) -> Iterator[Check]:
    outcomes = (abs(len(copy) - length) <= length / 10 for length in LENGTHS for copy in write(length=length))
    return tally("copy is within 10% of its --length", outcomes)


def check_styles(write: Write, styles: Sequence[str]) -> Iterator[Check]:
    return tally(
        "copy has its --style word", (style in normalize(copy) for style in styles for copy in write(style=style))
    )
