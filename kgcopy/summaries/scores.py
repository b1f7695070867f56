"""Scoring summaries against those that people wrote."""

from collections.abc import Sequence

import pyarrow as pa
from nltk import ngrams

from kgcopy.summaries.request import SummaryScores
from kgcopy.writer.scores import score
from knowledge.text.normalizing import normalize
from knowledge.text.segmenter import Segmenter


def score_summaries(method: str, summaries: Sequence[str], pairs: pa.Table, segmenter: Segmenter) -> SummaryScores:
    """`pairs` has `title`, `text` and `summary`. Case and width make no difference."""
    written, expected = ([normalize(text) for text in side] for side in (summaries, pairs["summary"].to_pylist()))
    found = score(method, [""] * len(pairs), written, expected)
    words = [segmenter.cut(summary) for summary in summaries]
    sources = [segmenter.cut(f"{pair['title'] or ''} {pair['text']}") for pair in pairs.to_pylist()]
    runs = [list(ngrams(summary, 3)) for summary in words]
    repeated = _percent(sum(len(own) - len(set(own)) for own in runs), sum(map(len, runs)))
    novel_1, novel_2, novel_3 = (_novel(words, sources, size) for size in (1, 2, 3))
    overlap = (found.rouge_1, found.rouge_2, found.rouge_l)
    return SummaryScores(
        method, *overlap, found.repetition, repeated, novel_1, novel_2, novel_3, found.characters, len(pairs)
    )


def _novel(summaries: Sequence[Sequence[str]], sources: Sequence[Sequence[str]], size: int) -> float:
    """Runs with punctuation in them are left out, so that joining two passages counts as nothing new."""
    is_new = [
        run not in known
        for summary, known in zip(summaries, (set(ngrams(source, size)) for source in sources), strict=True)
        for run in ngrams(summary, size)
        if all(word[0].isalnum() for word in run)
    ]
    return _percent(sum(is_new), len(is_new))


def _percent(part: int, whole: int) -> float:
    return round(100 * part / max(whole, 1), 2)
