"""Scoring copy as AdvertiseGen's published figures are scored: BLEU on characters, ROUGE on jieba's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import jieba
import numpy as np
import pyarrow as pa
from nltk import ngrams
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from rouge_chinese import Rouge
from sklearn.feature_extraction.text import TfidfVectorizer

from knowledge.text.normalizing import normalize

ROUGES = ("rouge-1", "rouge-2", "rouge-l")
LONGEST = 2_000  # characters that are scored, since ROUGE-L's time grows with the square


@dataclass(frozen=True)
class Scores:
    """One way of writing, against the experts' copy. All but the last two figures are percentages."""

    method: str
    bleu: float
    rouge_1: float
    rouge_2: float
    rouge_l: float
    distinct_2: float  # word bigrams that are new, over all the copies
    distinct_4: float
    repetition: float  # words of two characters or more that their copy has already used
    coverage: float  # title words that the copy has
    characters: float
    pairs: int


def score(method: str, titles: Sequence[str], copies: Sequence[str], references: Sequence[str]) -> Scores:
    """An empty copy scores nothing."""
    copies, references = ([text[:LONGEST] for text in side] for side in (copies, references))
    words = [_cut(copy) for copy in copies]
    overlaps = [[_bleu(*pair), *_rouges(*pair)] for pair in zip(copies, references, strict=True)]
    long_words = [[word for word in copy if len(word) > 1] for copy in words]
    covered = [
        word in normalize(copy)
        for title, copy in zip(titles, copies, strict=True)
        for word in set(_cut(normalize(title)))
        if word.isalnum()
    ]
    shares = dict(zip(("bleu", "rouge_1", "rouge_2", "rouge_l"), np.mean(overlaps, 0), strict=True)) | {
        "distinct_2": _distinct(words, 2),
        "distinct_4": _distinct(words, 4),
        "repetition": sum(len(copy) - len(set(copy)) for copy in long_words) / max(sum(map(len, long_words)), 1),
        "coverage": sum(covered) / max(len(covered), 1),
    }
    percentages = {name: round(100 * float(share), 2) for name, share in shares.items()}
    return Scores(method, **percentages, characters=round(sum(map(len, copies)) / len(copies), 1), pairs=len(copies))


def nearest_copies(training: pa.Table, titles: Sequence[str]) -> list[str]:
    """Return for each title the copy of the most similar training title."""
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 2))
    known = vectorizer.fit_transform(training["title"].to_pylist()).T.tocsr()
    return (
        training["copy"]
        .take([(title @ known).toarray().argmax() for title in vectorizer.transform(titles)])
        .to_pylist()
    )


def _bleu(copy: str, reference: str) -> float:
    return sentence_bleu([list(reference)], list(copy), smoothing_function=SmoothingFunction().method3)


def _rouges(copy: str, reference: str) -> list[float]:
    if not copy.strip() or not reference.strip():
        return [0.0] * len(ROUGES)
    (found,) = Rouge().get_scores(" ".join(_cut(copy)), " ".join(_cut(reference)))
    return [found[name]["f"] for name in ROUGES]


def _distinct(copies: Sequence[Sequence[str]], size: int) -> float:
    runs = [run for words in copies for run in ngrams(words, size)]
    return len(set(runs)) / max(len(runs), 1)


def _cut(text: str) -> list[str]:
    return _tokenizer().lcut(text)


@cache
def _tokenizer() -> jieba.Tokenizer:
    """Loaded by hand, since jieba's own loading prints, and leaves a cache in the shared temporary folder."""
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
