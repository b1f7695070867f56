"""The word lists and patterns in `lists/`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def word_lists(name: str) -> dict[str, Any]:
    return tomllib.loads((files("knowledge") / "lists" / f"{name}.toml").read_text("utf-8"))
