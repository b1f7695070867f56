"""Suggesting in a worker, which keeps the models and the edited set loaded. Importing this loads neither."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from kgcopy.replies.set_file import SetFile, load_mined
from kgcopy.replies.suggested import Asked, Suggested
from kgcopy.runtime.workers import collecting_after

if TYPE_CHECKING:
    from kgcopy.replies.response_set import ResponseSet
    from kgcopy.replies.suggester import Suggester

WARM = 2  # workspaces


@dataclass(frozen=True)
class Order:
    """All that suggestions depend on, but for the messages."""

    workspace: Path
    model: Path
    writer: Path
    edits: object  # the version of the set's file
    threshold: float | None

    def fill(self, asked: list[Asked]) -> list[Suggested]:
        with collecting_after():
            replies = _warm_set(self.workspace, self.model, self.edits)
            return _warm_suggester(self.model, self.writer).suggest(asked, replies, self.threshold)


@lru_cache(WARM)
def _warm_suggester(model: Path, writer: Path) -> Suggester:
    from kgcopy.replies.suggester import Suggester

    return Suggester.load(model, writer)


@lru_cache(WARM)
def _warm_set(workspace: Path, model: Path, edits: object) -> ResponseSet:
    from kgcopy.replies.response_set import ResponseSet

    mined = load_mined(model)
    return ResponseSet(mined, SetFile(workspace).edited(mined))
