"""Jobs: loading a file, retraining, and copy for a whole file. Each answers at once, and is then asked how it goes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from fastapi import APIRouter, Response
from pydantic import Field

from kgcopy.copywriting.request import Controls
from kgcopy.runtime.options import options_of
from kgcopy.web.downloads import FILE_RESPONSES, Language, TableFormat, bilingual_rows, download_table
from kgcopy.web.jobs import Job, JobState
from kgcopy.web.limits import fields_of
from kgcopy.web.routes.uploads import Reading
from kgcopy.web.routes.writing import Template
from kgcopy.web.service import Served
from warehouse.errors import InputError

COPIES_SHOWN = 20

router = APIRouter(prefix="/jobs", tags=["loading"])


class Loading(Reading):
    replace: bool = Field(False, description="The file becomes the whole of its input")
    force: bool = Field(False, description="Allow removing over half of an input, or overwriting other goods")


class FileWriting(Reading, fields_of(Controls, template=Template)):
    """A file of products, and the controls of `/write`."""


@dataclass(frozen=True)
class Copies:
    written: int
    declined: int
    first: list[dict[str, Any]]


@router.post("/load")
async def load(service: Served, loading: Loading) -> JobState:
    """Build from an uploaded catalog or, once there is one, refresh with any input."""
    path = service.uploads.path(loading.upload)
    is_built = any("catalog" in snapshot.stages for snapshot in service.workspace.history())
    flags = {loading.input: path, "replace": loading.replace and is_built, "force": loading.force}
    arguments = _as_arguments(flags | _read_flags(loading, path))
    return service.jobs.start("refresh" if is_built else "build", arguments, path).state()


@router.post("/retrain")
async def retrain(service: Served) -> JobState:
    """Learn anew from all that the workspace holds."""
    return service.jobs.start("retrain", []).state()


@router.post("/write")
async def write(service: Served, writing: FileWriting) -> JobState:
    """Write copy for each product of an uploaded file."""
    path = service.uploads.path(writing.upload)
    controls = {it.name: getattr(writing, it.name) for it in options_of(Controls)}
    Controls(**controls)  # refuses bad ones before the job starts
    arguments = _as_arguments({"input": path} | controls | _read_flags(writing, path))
    return service.jobs.start("write", arguments, path).state()


@router.get("")
async def running(service: Served) -> list[JobState]:
    """The jobs that are running."""
    return [job.state() for job in service.jobs.running()]


@router.get("/{job}")
async def state(service: Served, job: str) -> JobState:
    return service.jobs.find(job).state()


@router.post("/{job}/stop")
async def stop(service: Served, job: str) -> JobState:
    found = service.jobs.find(job)
    await service.desk.run(found.stop)
    return found.state()


@router.get("/{job}/copies")
async def copies(service: Served, job: str) -> Copies:
    """How many copies a job wrote, and the first ones."""
    table = await service.files.run(_copies, service.jobs.find(job))
    declined = table["copy"].null_count
    return Copies(len(table) - declined, declined, bilingual_rows(table[:COPIES_SHOWN]))


@router.get("/{job}/file", response_class=Response, responses=FILE_RESPONSES)
async def file(service: Served, job: str, format: TableFormat = "xlsx", language: Language = "en") -> Response:
    """All the copy that a job wrote."""
    table = await service.files.run(_copies, service.jobs.find(job))
    return await service.files.run(download_table, "copy", format, table, language)


def _copies(job: Job) -> pa.Table:
    if not job.copies.exists():
        raise InputError("That job has written no copy.")
    return pq.read_table(job.copies, columns=["id", "title", "copy", "reason", "machine_written"])


def _read_flags(reading: Reading, path: Path) -> dict[str, object]:
    options = reading.read_options(path)
    named = {name: getattr(options, name) for name in ("sheet", "encoding", "date_order", "decimal")}
    return named | {"column": [f"{field}={column}" for field, column in options.columns.items()]}


def _as_arguments(flags: dict[str, object]) -> list[str]:
    """Each value is joined to its flag, so that none can pass for another flag."""
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, values in flags.items()
        for value in (values if isinstance(values, list) else [values])
        if value is not None and value is not False
    ]
