"""Sending a file, and seeing how it would be read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Request
from pydantic import Field

from kgcopy.web.limits import MOST_NAMES, Fields, Name
from kgcopy.web.live import Held
from kgcopy.web.service import Served
from kgcopy.web.uploads import without_folder
from warehouse.errors import InputError
from warehouse.reading.demand import demand_fields
from warehouse.reading.options import DateOrder, DecimalMark, ReadOptions
from warehouse.reading.pairs import pair_fields
from warehouse.reading.preview import FileColumn, preview_columns
from warehouse.reading.product_rows import NO_IDS, catalog_fields

Input = Literal["catalog", "pairs", "demand", "knowledge"]
_RAW_BODY = {"requestBody": {"content": {"application/octet-stream": {"schema": {"format": "binary"}}}}}

router = APIRouter(tags=["loading"])


class Reading(Fields):
    """An upload, and what is said about it where it does not speak for itself."""

    upload: Name
    input: Input = "catalog"
    columns: dict[Name, str] = Field({}, max_length=MOST_NAMES, description='A column\'s `key`, or "", by field')
    sheet: Name | None = None
    encoding: Name | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None

    def read_options(self, path: Path) -> ReadOptions:
        columns = {f"{path.name}.{field}": column for field, column in self.columns.items()}
        return ReadOptions(columns, self.sheet, self.encoding, self.date_order, self.decimal)


@dataclass(frozen=True)
class Preview:
    file: str
    columns: list[FileColumn]  # none for knowledge, which need not be a table


@router.post("/uploads", openapi_extra=_RAW_BODY)
async def upload(service: Served, request: Request, name: str) -> dict[str, str]:
    """Send a file as the body. Its `upload` id holds until ten more are sent, or the server stops."""
    return {"upload": await service.uploads.add(name, request.stream(), [job.file for job in service.jobs.running()])}


@router.post("/uploads/preview")
async def preview(service: Served, reading: Reading) -> Preview:
    """The file's columns, each with its first cells and the field that it would be read as."""
    path = service.uploads.path(reading.upload)
    return Preview(path.name, await service.files.run(_columns, service.workspace, path, reading))


def _columns(workspace: Held, path: Path, reading: Reading) -> list[FileColumn]:
    if reading.input == "knowledge":
        return []
    stored_ids = workspace.current.recaller.index.products["id"] if workspace.has_catalog else NO_IDS
    fields = {"catalog": catalog_fields(stored_ids), "pairs": pair_fields(), "demand": demand_fields()}[reading.input]
    try:
        if not (columns := preview_columns(path, fields, reading.read_options(path))):
            raise InputError(f"{path} has no rows. Check that it is the right file.")
    except InputError as error:
        raise InputError(without_folder(str(error), path)) from error
    return columns
