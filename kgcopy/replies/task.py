"""Suggesting in a worker, which keeps the models and the edited set loaded. Importing this loads neither."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from kgcopy.replies.request import MODEL, WRITER, Asked, Suggested, SuggestRequest
from kgcopy.replies.set_file import SetFile, load_mined
from kgcopy.runtime.records import Records
from kgcopy.runtime.snapshot import Current
from kgcopy.runtime.tasks import run_task

if TYPE_CHECKING:
    from kgcopy.replies.response_set import ResponseSet
    from kgcopy.replies.suggester import Suggester

WARM = 2  # workspaces


@dataclass(frozen=True)
class SuggestTask:
    """All that suggestions depend on, but for the messages."""

    workspace: Path
    model: Path
    writer: Path
    edits: object  # the version of the set's file
    threshold: float | None
    device: str = "cpu"

    def run(self, records: Records) -> pa.Table:
        """An interrupted request leaves its results behind, so they hold nothing of a buyer's."""
        asked = [Asked(**row) for row in pa.table(records).to_pylist()]
        replies = _warm_set(self.workspace, self.model, self.edits)
        suggested = _warm_suggester(self.model, self.writer).suggest(asked, replies, self.threshold)
        return pa.Table.from_pylist(list(map(vars, suggested))).drop_columns(["id", "message"])


def suggest_all(current: Current, asked: list[Asked], request: SuggestRequest) -> list[Suggested]:
    store, stages = current.store, current.stages
    task = SuggestTask(store.root, stages[MODEL], stages[WRITER], SetFile(store.root).version(), request.threshold)
    records = [pa.Table.from_pylist(list(map(vars, asked)))]
    with run_task(store, "replies", task, records, request.scheduler) as results:
        answers = [row for part in results.parts for row in part.to_pylist()]
    return [Suggested(one.id, one.message, **answer) for one, answer in zip(asked, answers, strict=True)]


@lru_cache(WARM)
def _warm_suggester(model: Path, writer: Path) -> Suggester:
    from kgcopy.replies.suggester import Suggester

    return Suggester.load(model, writer)


@lru_cache(WARM)
def _warm_set(workspace: Path, model: Path, edits: object) -> ResponseSet:
    from kgcopy.replies.response_set import ResponseSet

    mined = load_mined(model)
    return ResponseSet(mined, SetFile(workspace).edited(mined))
