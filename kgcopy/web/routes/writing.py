"""Copy, and the knowledge and attention behind it."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field

from kgcopy.copywriting.links import Link
from kgcopy.copywriting.request import MAX_TEMPLATE_CHARACTERS, Attention, WriteRequest, Written
from kgcopy.web.chinese import in_chinese
from kgcopy.web.limits import MOST_TITLES, Name, Titles, fields_of
from kgcopy.web.service import Served

Ids = Annotated[list[Name], Field(max_length=MOST_TITLES)]
Template = Annotated[str, Field(max_length=MAX_TEMPLATE_CHARACTERS)]

router = APIRouter(tags=["writing"])


class WriteBody(fields_of(WriteRequest, titles=Titles, ids=Ids, template=Template, writer=Name | None)):
    model_config = ConfigDict(json_schema_extra={"examples": [{"titles": ["高腰阔腿裤女夏季薄款"]}]})


@dataclass(frozen=True)
class WrittenCopy(Written):
    reason_zh: str | None = None


@router.post("/write")
async def write(service: Served, body: WriteBody) -> list[WrittenCopy]:
    """Write copy, and log it as a run. Where the writer declines, `copy` is null and there is a `reason`."""
    written = await service.writing.run(service.workspace.write, **dict(body))
    return [WrittenCopy(**vars(it), reason_zh=it.reason and in_chinese(it.reason)) for it in written]


@router.get("/controls")
async def controls(service: Served, writer: Name | None = None) -> dict[str, list[str]]:
    """The values that each control of `write` accepts."""
    return await service.desk.run(service.workspace.controls, writer)


@router.get("/attention")
async def attention(service: Served, run_id: Name, copy_id: Annotated[int, Query(ge=0, lt=2**31)]) -> Attention:
    """For each word of a logged copy, the weight of each word of its title."""
    return await service.desk.run(service.workspace.attention, run_id, copy_id)


@router.get("/link")
async def link(service: Served, title: Annotated[Titles, Query()]) -> list[Link]:
    """The entities that titles mention."""
    return await service.desk.run(service.workspace.link, title)
