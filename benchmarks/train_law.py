"""Make the weights of the guard's clause classifier: python -m benchmarks.train_law. It takes a few seconds.

It learns from the model-written clauses in `labels/` and the product's own wordings, and from no one's real copy.
"""

import json
import tomllib
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from benchmarks.labelled import LABELS, read_lines
from kgcopy.guard.classifier import BIAS, CLAUSE, UNLAWFUL, WEIGHTS_FILE, features
from kgcopy.replies.shipped import shipped_intents
from knowledge.glossary import glossary_rows, load_glossary
from knowledge.text.normalizing import normalize

SOUND, SHIPPED = "sound", "shipped"
FALSE_ALARMS = 0.018  # the share of unseen sound clauses, most of them near misses, that the threshold lets be flagged
SHIPPED_WEIGHT = 0.3  # they far outnumber the written clauses
CUE_SCALE = 2.0  # a group of cues is regularised less than a character
LEAST_WEIGHT, LEAST_RULE_WEIGHT = 0.1, 0.3  # smaller ones are not stored
FOLDS = 5


def main() -> None:
    sound = dict.fromkeys([*written("sound"), *development_clauses()], SOUND)
    labelled = dict.fromkeys(shipped_clauses(), SHIPPED) | sound | written("unlawful")
    labels = np.array(list(labelled.values()))
    vectorizer = DictVectorizer()
    found = map(features, labelled)
    rows = vectorizer.fit_transform(dict.fromkeys(names, len(names) ** -0.5) for names in found)
    names = vectorizer.get_feature_names_out()
    scale = np.array([CUE_SCALE if len(name) > 2 else 1 for name in names])

    scores = np.zeros(len(labels))
    for seen, unseen in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(rows, labels):
        weights, bias = fit(rows[seen], labels[seen], scale)
        scores[unseen] = rows[unseen] @ weights + bias
    threshold = np.quantile(scores[labels == SOUND], 1 - FALSE_ALARMS)
    print(f"Flagged in {FOLDS}-fold cross-validation:")
    for label in np.unique(labels):
        print(f"  {label}: {np.mean(scores[labels == label] > threshold):.1%} of {np.sum(labels == label):,}")

    weights, bias = fit(rows, labels, scale)
    tables = {UNLAWFUL: table(names, weights, bias - threshold, LEAST_WEIGHT)}
    is_unlawful = ~np.isin(labels, (SOUND, SHIPPED))
    rules = LogisticRegression(C=10, max_iter=500).fit(rows[is_unlawful] @ sparse.diags(scale), labels[is_unlawful])
    for rule, weights, bias in zip(rules.classes_, rules.coef_, rules.intercept_, strict=True):
        tables[rule] = table(names, weights * scale, bias, LEAST_RULE_WEIGHT)
    path = Path(str(files("kgcopy.guard"))) / WEIGHTS_FILE
    path.write_text(json.dumps(tables, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")


def written(name: str) -> dict[str, str]:
    """Return each clause of a file with the name of its list."""
    lists = tomllib.loads((LABELS / f"clauses.{name}.toml").read_text("utf-8"))
    return {normalize(clause): label for label, clauses in lists.items() for clause in clauses.split()}


def development_clauses() -> list[str]:
    """Return the clauses of the sound copy in the development sets. The test sets stay unseen."""
    rows = (row for path in sorted(LABELS.glob("check.dev*.jsonl")) for row in read_lines(path))
    return [clause for row in rows if row["ok"] for clause in CLAUSE.findall(normalize(row["copy"]))]


def shipped_clauses() -> list[str]:
    """Return the clauses that the product itself may write: selling points, names of goods and replies."""
    points = (point for points in load_glossary()["points"].to_pylist() for point in points or ())
    texts = [normalize(point).rpartition(":")[2] for point in points]
    texts += [normalize(row["name"]) for row in glossary_rows("product")]
    texts += [normalize(intent.reply.reply) for intent in shipped_intents()]
    return [clause for text in texts for clause in CLAUSE.findall(text)]


def fit(rows: sparse.csr_array, labels: np.ndarray, scale: np.ndarray) -> tuple[np.ndarray, float]:
    """Fit a logistic regression on features scaled by their naive Bayes log-odds, which suits short texts."""
    is_unlawful = ~np.isin(labels, (SOUND, SHIPPED))
    unlawful, lawful = (np.asarray((rows[chosen] > 0).sum(0)).ravel() + 0.5 for chosen in (is_unlawful, ~is_unlawful))
    scale = scale * np.abs(np.log(unlawful / unlawful.sum() / (lawful / lawful.sum()))) ** 0.5
    model = LogisticRegression(C=10, max_iter=500)
    model.fit(rows @ sparse.diags(scale), is_unlawful, sample_weight=np.where(labels == SHIPPED, SHIPPED_WEIGHT, 1))
    return model.coef_[0] * scale, model.intercept_[0]


def table(names: np.ndarray, weights: np.ndarray, bias: float, least: float) -> dict[str, float]:
    kept = np.abs(weights) >= least
    return {BIAS: round(bias, 2), **dict(zip(names[kept], weights[kept].round(2).tolist(), strict=True))}


if __name__ == "__main__":
    main()
