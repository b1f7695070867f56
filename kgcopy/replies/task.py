"""A request for suggestions as a task. Only what was learned from chats needs torch, and so a worker."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from kgcopy.replies.request import MODEL, WRITER, Asked, Suggested, SuggestRequest
from kgcopy.replies.set_file import SetFile, load_mined
from kgcopy.replies.shipped import with_shipped
from kgcopy.runtime.models import Folders
from kgcopy.runtime.records import RECORDS, Records, stored_products
from kgcopy.runtime.tasks import run_task
from warehouse.errors import InputError
from warehouse.store.snapshots import Store

if TYPE_CHECKING:
    from kgcopy.replies.ranking import Ranker
    from kgcopy.replies.response_set import ResponseSet

logger = logging.getLogger(__name__)

WARM = 2  # workspaces
PRODUCT_COLUMNS = [*RECORDS.names, "price", "stock", "on_sale"]
SUGGESTED = pa.schema(
    [
        *[(name, pa.list_(pa.string())) for name in ("replies", "intents", "tones")],
        ("scores", pa.list_(pa.float64())),
        ("trigger", pa.float64()),
        ("reason", pa.string()),
        ("needs_person", pa.bool_()),
        ("topic", pa.string()),
    ]
)


@dataclass(frozen=True)
class SuggestTask:
    """All that suggestions depend on, but for the messages and their products."""

    workspace: Path
    model: Path | None
    writer: Path | None
    knowledge: Path | None
    edits: object  # the version of the set's file
    threshold: float | None

    @property
    def device(self) -> str | None:
        return "cpu" if self.writer else None

    def run(self, records: Records) -> pa.Table:
        """An interrupted request leaves its results behind, so they hold nothing of a buyer's."""
        from kgcopy.replies.suggester import Suggester

        ranker = _warm_ranker(self.model, self.writer) if self.writer else None
        suggester = Suggester(_warm_set(self.workspace, self.model, self.edits), ranker, self.knowledge, self.threshold)
        return pa.Table.from_pylist(list(map(vars, suggester.suggest(pa.table(records).to_pylist()))), SUGGESTED)


def suggest_all(store: Store, stages: Folders, asked: list[Asked], request: SuggestRequest) -> list[Suggested]:
    model, writer, knowledge = (stages.get(name) for name in (MODEL, WRITER, "knowledge"))
    task = SuggestTask(store.root, model, writer, knowledge, SetFile(store.root).version(), request.threshold)
    records = _products(stages, [one.product for one in asked], request.product)
    for name in ("message", "context"):
        records = records.append_column(name, pa.array([getattr(one, name) for one in asked], pa.string()))
    with run_task(store, "replies", task, [records], request.scheduler) as results:
        answers = [row for part in results.parts for row in part.to_pylist()]
    return [Suggested(one.id, one.message, **answer) for one, answer in zip(asked, answers, strict=True)]


def _products(stages: Folders, ids: list[str | None], typed: str | None) -> pa.Table:
    """A file's rows may name products that have left the catalog. Those are answered without their facts."""
    products = pa.table({"title": pa.nulls(len(ids), pa.string())})
    if any(ids) and "catalog" in stages:
        products = stored_products(stages, pa.array(ids, pa.string()), PRODUCT_COLUMNS)
    missing = [id_ for id_, title in zip(ids, products["title"].to_pylist(), strict=True) if id_ and not title]
    if typed in missing:
        raise InputError(f"The catalog has no product with the id {typed!r}. Build with it, or leave out --product.")
    if missing:
        logger.warning("%d messages name a product that the catalog lacks, such as %s", len(missing), missing[0])
    return products


@lru_cache(WARM)
def _warm_ranker(model: Path, writer: Path) -> Ranker:
    from kgcopy.replies.ranking import Ranker

    return Ranker.load(model, writer)


@lru_cache(WARM)
def _warm_set(workspace: Path, model: Path | None, edits: object) -> ResponseSet:
    from kgcopy.replies.response_set import ResponseSet

    mined = load_mined(model)
    return ResponseSet(mined, SetFile(workspace).edited(with_shipped(mined)))
