"""The pattern lists in `lists/`: each entry holds regular expressions, parted by white space."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def pattern_lists(name: str) -> dict[str, Any]:
    return tomllib.loads((files("recall") / "lists" / f"{name}.toml").read_text("utf-8"))


def any_of(patterns: str) -> str:
    return f"(?:{'|'.join(patterns.split())})"
