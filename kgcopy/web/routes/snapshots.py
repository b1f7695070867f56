"""The state of the workspace: its snapshots, and the rows that they left out."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from fastapi import APIRouter, Response

from kgcopy.web.downloads import FILE_RESPONSES, Language, TableFormat, bilingual_rows, download_table
from kgcopy.web.limits import UPLOAD_BYTES, Fields
from kgcopy.web.routes.uploads import Input
from kgcopy.web.service import Served, revision
from kgcopy.workspace import Workspace
from warehouse.reading.sifting import with_columns
from warehouse.store.stages import load_table

REJECTS_SHOWN = 100

router = APIRouter(tags=["loading"])


@dataclass(frozen=True)
class Status:
    images: bool  # whether the page may load products' images
    upload_bytes: int = UPLOAD_BYTES
    snapshot: int | None = None
    published: str | None = None
    products: int = 0
    revision: str = ""


@dataclass(frozen=True)
class PastSnapshot:
    number: int
    published: str
    job: str
    kept: bool
    report: dict[str, Any]


@dataclass(frozen=True)
class Rejects:
    count: int
    latest: list[dict[str, Any]]


class Rollback(Fields):
    snapshot: int


@router.get("/status")
async def status(service: Served) -> Status:
    """The snapshot being served. `revision` changes whenever it, the decisions or a publication do."""
    workspace = service.workspace
    if workspace.is_empty:
        return Status(service.images)
    snapshot = workspace.current.snapshot
    products = len(workspace.current.recaller.index) if workspace.has_catalog else 0
    return Status(service.images, UPLOAD_BYTES, snapshot.number, snapshot.published, products, revision(workspace))


@router.get("/snapshots")
async def snapshots(service: Served) -> list[PastSnapshot]:
    """Every snapshot, oldest first. Only those that are kept can be rolled back to."""
    history = await service.desk.run(service.workspace.history)
    return [PastSnapshot(it.number, it.published, it.job, it.kept, it.report) for it in history]


@router.post("/rollback")
async def rollback(service: Served, to: Rollback) -> dict[str, int]:
    """Make a kept snapshot current. Decisions stay as they are."""
    return {"snapshot": (await service.files.run(service.workspace.rollback, to.snapshot)).number}


@router.get("/rejects")
async def rejects(service: Served, input: Input = "catalog") -> Rejects:
    """The rows of an input's files that were left out, and why."""
    table = await service.files.run(_rejects, service.workspace, input)
    return Rejects(len(table), bilingual_rows(table[-REJECTS_SHOWN:])[::-1])


@router.get("/rejects/file", response_class=Response, responses=FILE_RESPONSES)
async def rejects_file(
    service: Served, input: Input = "catalog", format: TableFormat = "xlsx", language: Language = "en"
) -> Response:
    table = await service.files.run(_rejects, service.workspace, input)
    return await service.files.run(download_table, "rejects", format, table, language)


def _rejects(workspace: Workspace, input: Input) -> pa.Table:
    table = load_table(workspace.current.stages[input], "rejects", ["file", "line", "reason", "text"])
    return with_columns(table, file=pc.replace_substring_regex(table["file"], r"^.*[/\\]", ""))
