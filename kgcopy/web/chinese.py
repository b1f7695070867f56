"""The Chinese for what the features say in English: errors, reasons, progress and headings."""

import re
from functools import cache

from warehouse.resources import shipped_toml

LONGEST_MESSAGE = 3_000


def in_chinese(message: str) -> str | None:
    """Return the translation, if there is one. The values within a message are translated in their turn."""
    for english, chinese in _patterns():
        if found := english.fullmatch(message[:LONGEST_MESSAGE]):
            values = (value.strip("'") for value in found.groups())
            return chinese.format(*(_word(value) or (in_chinese(value) or value).rstrip("。") for value in values))
    return None


def heading(column: str) -> str:
    return _word(column) or column


def _word(english: str) -> str | None:
    return shipped_toml(__package__, "chinese.toml")["words"].get(english)


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    return [
        (re.compile(re.escape(english).replace(r"\{\}", "(.*?)").replace("…", ".*"), re.DOTALL), chinese)
        for english, chinese in shipped_toml(__package__, "chinese.toml")["messages"].items()
    ]
