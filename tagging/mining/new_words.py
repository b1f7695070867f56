"""Discovering the words and phrases that jieba's dictionary lacks.

Candidates are runs of the pieces that the dictionary cuts text into. A real word is frequent, holds together
(cohesion), turns up among many neighbours (entropy), and is tied tighter inside than to those neighbours.
"""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import rjieba

from knowledge.text.normalizing import normalize
from tagging.mining.ngrams import FIGURE, Ngrams, Reals, Stream, count_ngrams, encode
from tagging.wordlists import read_list

NEW_WORDS = pa.schema(
    [
        ("word", pa.string()),
        ("count", pa.int64()),
        *[(name, pa.float64()) for name in ("cohesion", "entropy", "score")],
        ("segment", pa.bool_()),
    ]
)

MOST_PIECES = 4
LONGEST_WORD = 6
LEAST_COHESION = 0.2
LEAST_ENTROPY = 0.6
LEAST_APART = 0.3
LEAST_SCORE = 0.22
ESTABLISHED = 30  # occurrences, past which a firm phrase is kept whatever its pieces
JOIN_FIRMNESS = 0.27  # to join stray characters, which mean little apart
SWALLOW_FIRMNESS = 0.45  # to join a character to a word, which is then lost
CHARACTERS_A_COUNT = 1_500_000  # a larger corpus repeats more by chance, so a word must occur more often
TEXTS_AT_ONCE = 20_000


def discover_words(texts: Sequence[str]) -> pa.Table:
    """Return `NEW_WORDS`, surest first. `segment` marks the words that a segmenter should keep whole."""
    texts = list(dict.fromkeys(map(normalize, texts)))
    stream = encode(_cut(texts))
    fewest = 2 + min(sum(map(len, texts)) // CHARACTERS_A_COUNT, 3)
    found = []
    ties = np.zeros(len(stream.ids), np.float32)  # the cohesion of each piece with the next
    for ngrams in count_ngrams(stream, MOST_PIECES, fewest):
        if ngrams.size == 2:
            ties[ngrams.starts] = ngrams.cohesion[ngrams.which] * (1 - 1 / ngrams.counts[ngrams.which])
        if ngrams.size >= 2:
            found += _select(stream, ngrams, ties)
    found.sort(key=lambda row: (row["score"], row["word"]))
    words = {row["word"]: row for row in found if row["word"] not in dictionary()}
    for word, row in words.items():
        row["segment"] = row["segment"] and not _is_compound(word, words)
    return pa.Table.from_pylist(list(words.values()), NEW_WORDS).sort_by(
        [("score", "descending"), ("word", "ascending")]
    )


def segmentation_words(new_words: pa.Table) -> list[str]:
    """Return the new words to give to a `Segmenter`."""
    return new_words.filter(pc.field("segment"))["word"].to_pylist()


@cache
def dictionary() -> frozenset[str]:
    """Return the words that jieba knows. Importing it is slow, and from Python 3.12 on prints warnings."""
    file = Path(str(distribution("jieba").locate_file("jieba/dict.txt")))
    return frozenset(file.read_text(encoding="utf-8").split()[::3])


def could_be_phrase(pieces: Sequence[str]) -> bool:
    """Tell whether a run of words is free of the function words that mark a piece of a sentence."""
    listed = function_words()
    return (
        FIGURE not in pieces
        and not "".join(pieces).isascii()
        and listed["anywhere"].isdisjoint(pieces)
        and listed["at the edge"].isdisjoint((pieces[0], pieces[-1]))
        and pieces[0] not in listed["first"]
        and pieces[-1] not in listed["last"]
    )


@cache
def function_words() -> dict[str, frozenset[str]]:
    return {place: frozenset(words.split()) for place, words in read_list("function_words")}


def _cut(texts: list[str]) -> pa.ChunkedArray:
    kind = pa.list_(pa.string())
    batches = (texts[start : start + TEXTS_AT_ONCE] for start in range(0, len(texts), TEXTS_AT_ONCE))
    return pa.chunked_array([pa.array([rjieba.cut(text, False) for text in batch], kind) for batch in batches], kind)


def _select(stream: Stream, ngrams: Ngrams, ties: Reals) -> list[dict]:
    starts, size = ngrams.starts, ngrams.size
    entropy = np.minimum(ngrams.entropy(stream.ids[starts - 1]), ngrams.entropy(stream.ids[starts + size]))
    apart = ngrams.mean(ngrams.cohesion[ngrams.which] > np.maximum(ties[starts - 1], ties[starts + size - 1]))
    firmness = ngrams.cohesion * np.sqrt(apart) * np.tanh(entropy)
    # A stray character is a sign that the dictionary failed; a run of whole words is more often an ordinary phrase.
    strays = stream.lengths[stream.ids[ngrams.first[:, None] + np.arange(size)]] == 1
    score = firmness * (1 - 1 / ngrams.counts) * (1 + strays.mean(axis=1)) / 2
    passes = (ngrams.cohesion >= LEAST_COHESION) & (entropy >= LEAST_ENTROPY) & (apart >= LEAST_APART)
    established = (ngrams.counts >= ESTABLISHED) & (firmness >= JOIN_FIRMNESS)
    chosen = np.flatnonzero(passes & (established | (score >= LEAST_SCORE)))
    return [
        {
            "word": word,
            "count": ngrams.counts[at],
            "cohesion": ngrams.cohesion[at],
            "entropy": entropy[at],
            "score": score[at],
            "segment": _is_one_word(pieces, firmness[at]),
        }
        for at, pieces in zip(chosen, stream.spell(ngrams.first[chosen], size), strict=True)
        if len(word := "".join(pieces)) <= LONGEST_WORD and could_be_phrase(pieces)
    ]


def _is_one_word(pieces: tuple[str, ...], firmness: float) -> bool:
    lengths, listed = set(map(len, pieces)), function_words()
    loose_ends = (pieces[0] in listed["loose"]) + (pieces[-1] in listed["loose"])
    if loose_ends > (len(pieces) == 2 and lengths == {1}):  # 女表 is a word; 女夏 and 手表女 are not
        return False
    if lengths == {1} or pieces[-1] in listed["suffix"]:
        return bool(firmness >= JOIN_FIRMNESS)
    return 1 in lengths and bool(firmness >= SWALLOW_FIRMNESS)


def _is_compound(word: str, new_words: dict[str, dict]) -> bool:
    """Tell whether keeping `word` whole would hide two words of their own, as 修身显瘦 hides 修身 and 显瘦."""
    halves = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 1))
    return len(word) > 4 or any(all(half in new_words or half in dictionary() for half in pair) for pair in halves)
