"""The patterns by which a text's parts are told apart."""

import re
from functools import cache

from knowledge.text.normalizing import any_of
from tagging.clauses import split_clauses
from warehouse.resources import shipped_toml


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(any_of(shipped_toml(__package__, "patterns.toml")[name]))


def marks_a_page(clause: str) -> bool:
    return any(pattern(name).match(clause) for name in ("heading", "aside", "label"))


def is_furniture(passage: str) -> bool:
    """Tell whether a passage of a product page is a heading, a label, a size chart, a care instruction or the like."""
    return any(map(marks_a_page, split_clauses(passage))) or bool(pattern("furniture").search(passage))
