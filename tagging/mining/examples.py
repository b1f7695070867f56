"""Choosing the sentences that show how a tag is used."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

import rjieba

from knowledge.text.normalizing import normalize
from tagging.mining.tags import MinedTag

EXAMPLES = 3
BEST_LENGTH = 30  # characters, to read in a table
FEWEST_WRITERS = 3  # texts that use a word, before it may be quoted
PERSONAL = ("nr", "nrt", "nrfg", "ns", "nt")  # jieba's names of people, places and organisations

_SENTENCE = re.compile(r"[^。！!？?；;~～]+")
_CHINESE = re.compile(r"[\u4e00-\u9fff]+")


def expert_sentences(tags: Sequence[MinedTag], copies: Sequence[str]) -> list[list[str]]:
    return [
        _best(
            text.strip()
            for row in _some(it.rows)
            for text in _SENTENCE.findall(copies[row])
            if it.tag in normalize(text)
        )
        for it in tags
    ]


def buyers_clauses(tags: Sequence[MinedTag], texts: Sequence[Sequence[str]]) -> list[list[str]]:
    """Quote only clauses made of Chinese words that several texts use, and that name no person or place."""
    writers = Counter(word for words in texts for word in set(words))

    def quotable(words: Sequence[str], tag: str) -> Iterable[str]:
        for clause in (list(run) for is_word, run in groupby(words, str.isalnum) if is_word):
            text = "".join(clause)
            is_common = _CHINESE.fullmatch(text) and all(writers[word] >= FEWEST_WRITERS for word in clause)
            if tag in text and tag != text and is_common and not _has_name(text.replace(tag, "，")):
                yield text

    return [_best(text for row in _some(it.rows) for text in quotable(texts[row], it.tag)) for it in tags]


def _has_name(text: str) -> bool:
    return any(part in PERSONAL for _, part in rjieba.tag(text))


def _some(rows: Sequence[int]) -> Sequence[int]:
    return rows[:: 1 + len(rows) // (6 * EXAMPLES)]


def _best(sentences: Iterable[str]) -> list[str]:
    return sorted(set(sentences), key=lambda text: (abs(len(text) - BEST_LENGTH), text))[:EXAMPLES]
