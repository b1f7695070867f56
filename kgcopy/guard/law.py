"""The words that advertising law forbids: a shipped list, which a file in the workspace adds to or overrides."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from knowledge.text.normalizing import normalize
from warehouse.reading.options import NO_OPTIONS
from warehouse.reading.streams import open_text
from warehouse.resources import shipped_text

LIST_FILE = "forbidden.txt"


@dataclass(frozen=True)
class Law:
    forbidden: tuple[str, ...]  # longest first
    allowed: tuple[str, ...]

    @classmethod
    def load(cls, workspace: Path | None = None) -> Self:
        additions = ""
        if workspace and (workspace / LIST_FILE).exists():
            with open_text(workspace / LIST_FILE, NO_OPTIONS) as file:
                additions = file.read()
        return cls._with(additions)

    @classmethod
    @lru_cache(4)
    def _with(cls, additions: str) -> Self:
        lines = shipped_text(__package__, LIST_FILE).splitlines() + additions.splitlines()
        entries = (normalize(line).partition("#")[0].replace(" ", "") for line in lines)
        is_allowed = {entry.removeprefix("!"): entry.startswith("!") for entry in entries}  # the last line wins
        phrases = sorted(filter(None, is_allowed), key=len, reverse=True)
        return cls(*(tuple(phrase for phrase in phrases if is_allowed[phrase] == wanted) for wanted in (False, True)))

    def breach(self, text: str) -> str | None:
        """Return a forbidden phrase that normalised `text` has outside any allowed one."""
        text = text.replace(" ", "")
        for phrase in self.forbidden if self._suspect.search(text) else ():
            if phrase in text and phrase in self._without_allowed(text, phrase):
                return phrase
        return None

    @cached_property
    def _suspect(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.forbidden)))

    def _without_allowed(self, text: str, phrase: str) -> str:
        for allowed in self.allowed:
            if phrase in allowed:
                text = text.replace(allowed, " ")
        return text
