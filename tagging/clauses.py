"""Cutting copy into clauses, and telling which of them are not about the product."""

import re
from collections import defaultdict
from functools import cache

from knowledge.text.normalizing import simplify
from tagging.wordlists import read_list

_CLOSERS = "”’」』）)"
_SENTENCE_END = re.compile(rf"(?:[。！!？?；;~～…\n】]|\.{{2,}}|(?<=[一-鿿])\.)[{_CLOSERS}\s]*$")
_CLAUSE = re.compile(
    rf"""
    (?: 【[^【】]{{0,60}}】
      | (?: [（(][^（()）]{{0,40}}[）)]       # an aside stays whole
          | (?<=\d),(?=\d{{3}})               # 1,299
          | (?<![一-鿿.])\.(?!\.)             # 4.5L
          | (?<=\d)[~～](?=\d)                # 3~5岁
          | (?!(?<=[一-鿿])\ [一-鿿])[^，,。.！!？?；;~～…\n【]
        )+
      | (?s:.)
    )
    (?: [，,。.！!？?；;~～…\s]+[{_CLOSERS}]* )?
    """,
    re.VERBOSE,
)


@cache
def patterns(name: str) -> dict[str, re.Pattern[str]]:
    """Return one expression for each label of a shipped table of labels and patterns."""
    choices = defaultdict(list)
    for label, pattern in read_list(name):
        choices[label].append(pattern)
    return {label: re.compile("|".join(group), re.IGNORECASE) for label, group in choices.items()}


def split_clauses(text: str) -> list[str]:
    """Return the clauses of `text`, each with its closing punctuation. Joined, they are `text` again."""
    return _CLAUSE.findall(text)


def ends_sentence(clause: str) -> bool:
    return bool(_SENTENCE_END.search(clause))


def clause_fault(clause: str) -> str | None:
    """Return `placeholder`, `odd characters`, `promotion` or `price talk`, or None for a sound clause."""
    clause = simplify(clause)
    return next((reason for reason, pattern in patterns("clause_faults").items() if pattern.search(clause)), None)
