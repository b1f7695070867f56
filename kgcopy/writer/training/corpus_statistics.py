"""What counting says of the corpus: how long copy runs, and which words each aspect, kind and user leans to."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.writer.brief import Brief
from kgcopy.writer.model.vocabulary import SMALL_CORPUS, most_common

Leanings = dict[str, dict[str, float]]  # "aspect=a" -> word -> how much likelier the word is there, as a logarithm

BASE, TITLE_SIZE = "<BASE>", "<SIZE>"
LEANING = ("aspect", "kind", "user")
BREVITY = 0.93  # the network has less to say than an expert, and pads when asked for as much
LONGEST = 160  # characters; about what fits in the words that decoding allows
LEAST_USES = 5
PRIOR_USES = 10  # a word's leaning counts in full once it is expected many more times than this
MOST_LEANINGS = 40  # values of one attribute
LEANING_WORDS = 3_000


def fit_lengths(pairs: pa.Table, excerpts: pa.Table) -> dict[str, float]:
    """Return what each title word adds to a copy's log length, by ridge regression, and each kind's log length.

    A network that saw few pairs cannot keep to a length, so a small corpus gets none.
    """
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import Ridge

    if len(pairs) < SMALL_CORPUS:
        return {}
    vectorizer = DictVectorizer()
    features = vectorizer.fit_transform(_features(title) for title in pairs["title_words"].to_pylist())
    common = np.flatnonzero(features.getnnz(0) >= LEAST_USES)
    model = Ridge(alpha=10).fit(features[:, common], _log_lengths(pairs).to_numpy())
    weights = dict(zip(vectorizer.get_feature_names_out()[common], model.coef_, strict=True)) | {BASE: model.intercept_}
    both = pa.concat_tables([pairs, excerpts])
    kinds = pa.table({"kind": both["kind"], "length": _log_lengths(both)}).drop_null()
    for row in kinds.group_by("kind", use_threads=False).aggregate([("length", "mean")]).to_pylist():
        weights[f"kind={row['kind']}"] = row["length_mean"]
    return {name: round(float(weight), 3) for name, weight in weights.items()}


def usual_length(weights: dict[str, float], brief: Brief) -> int | None:
    """Return the characters to ask for when nobody has asked."""
    if not weights:
        return None
    of_title = weights[BASE] + sum(weights.get(name, 0) * value for name, value in _features(brief.title).items())
    length = math.exp(min(weights.get(f"kind={brief.kind}", of_title + math.log(BREVITY)), math.log(LONGEST)))
    return max(round(length), 1)


def find_leanings(pairs: pa.Table) -> Leanings:
    """`pairs` has `copy_words` and the columns of `LEANING`."""
    return {f"{name}={value}": words for name in LEANING for value, words in _leanings(pairs, name).items()}


def _leanings(pairs: pa.Table, attribute: str) -> Leanings:
    labelled = pairs.filter(
        pc.is_in(pairs[attribute], pa.array(most_common(pairs[attribute], 2, MOST_LEANINGS), pa.string()))
    )
    copies, values = labelled["copy_words"].combine_chunks(), labelled[attribute].combine_chunks().dictionary_encode()
    words = copies.flatten().dictionary_encode()
    counts = np.zeros((len(values.dictionary), len(words.dictionary)))
    np.add.at(counts, (values.indices.take(pc.list_parent_indices(copies)).to_numpy(), words.indices.to_numpy()), 1)
    expected = np.outer(counts.sum(1), counts.sum(0)) / max(counts.sum(), 1)
    common = np.argsort(-counts.sum(0), kind="stable")[:LEANING_WORDS]
    ratios = np.log((counts + PRIOR_USES) / (expected + PRIOR_USES))[:, common].round(2)
    names = words.dictionary.take(common).to_pylist()
    return {
        value: {
            word: ratio for word, ratio in zip(names, row, strict=True) if ratio and len(word) > 1 and word.isalpha()
        }
        for value, row in zip(values.dictionary.to_pylist(), ratios.tolist(), strict=True)
    }


def _features(title: Sequence[str]) -> dict[str, float]:
    return dict.fromkeys(title, 1.0) | {TITLE_SIZE: math.log(len(title) or 1)}


def _log_lengths(pairs: pa.Table) -> pa.ChunkedArray:
    return pc.ln(pc.utf8_length(pc.binary_join(pairs["copy_words"], "")).cast(pa.float64()))
