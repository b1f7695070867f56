"""The word lists and frames that ship beside this file."""

from functools import cache
from typing import Any

from warehouse.resources import shipped_toml


@cache
def listed(name: str) -> dict[str, Any]:
    return shipped_toml(__package__, f"{name}.toml")


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(listed("words")[name].split())


@cache
def by_word(name: str) -> dict[str, tuple[str, str]]:
    """Read tables whose keys list words: return each word's table and value."""
    tables = listed(name).items()
    return {word: (table, value) for table, rows in tables for words, value in rows.items() for word in words.split()}


def applies(rule: dict[str, Any], domain: str) -> bool:
    return domain in rule.get("in", domain).split() and domain not in rule.get("not_in", "").split()
