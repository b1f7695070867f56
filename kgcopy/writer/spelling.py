"""From a writer's normalised words back to text, in Chinese or in a language that is written with spaces."""

import re
from collections.abc import Iterator, Sequence

from knowledge.text.finding import occurrences
from knowledge.text.normalizing import join_words, normalize, spelling

_CHINESE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_NO_SPACE = re.compile(
    r" (?=[.,;:!?%)\]}”…])|(?<=[(\[{“‘$£€#@]) "
    r"|(?<=\w) (?=[-/] \w|['’] ?(?:s|t|d|m|re|ve|ll)\b)|(?<=\w [-/]) (?=\w)|(?<=\w ['’]) (?=(?:s|t|d|m|re|ve|ll)\b)"
    r"|(?<=\d ,) (?=\d{3}\b)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""(?<!\S)(["']) (.+?) \1(?!\w)""")
_INSIDE_WORD = re.compile(r"(?<=[a-z0-9ß-џ])[a-z0-9ß-џ]")


def is_chinese(text: str) -> bool:
    return bool(_CHINESE.search(text))


def spell(words: Sequence[str], source: str = "") -> str:
    """Join `words`. Each run of them that `source` has keeps the case, form and spacing that it has there."""
    pieces = list(_pieces(words, source))
    if is_chinese("".join(words) + source):
        return join_words(pieces)
    text = _QUOTED.sub(r"\1\2\1", _NO_SPACE.sub("", " ".join(pieces)))
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def _pieces(words: Sequence[str], source: str) -> Iterator[str]:
    folded = normalize(source)
    while words:
        count, run = _longest_run(words, folded)
        if not count or (count == 1 and re.search(rf"\b{re.escape(run)}\b", source)):
            yield words[0]  # "the" stays so, though the source opens with "The"
        else:
            yield " ".join(spelling(run, source).split())
        words = words[max(count, 1) :]


def _longest_run(words: Sequence[str], text: str) -> tuple[int, str]:
    """Return how many of the first `words` stand together in `text`, and that stretch of it."""
    starts = (start for start, _ in occurrences(words[0], text, overlapping=False))
    spans, count = [(start, start) for start in starts if not _INSIDE_WORD.match(text, start)], 0
    for word in words:
        places = ((start, end + text.startswith(" ", end)) for start, end in spans)
        longer = [(start, at + len(word)) for start, at in places if text.startswith(word, at)]
        if not (longer := [(start, end) for start, end in longer if not _INSIDE_WORD.match(text, end)]):
            break
        spans, count = longer, count + 1
    return count, text[slice(*spans[0])] if count else ""
