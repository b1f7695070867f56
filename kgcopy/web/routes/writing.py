"""Copy, and the knowledge and attention behind it."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from kgcopy.copywriting.links import Link
from kgcopy.copywriting.request import LENGTHS, MAX_TEMPLATE_CHARACTERS, MOST_ALTERNATIVES
from kgcopy.copywriting.written import Attention, Written
from kgcopy.web.limits import MOST_TITLES, Fields, Name, Names, Titles
from kgcopy.web.service import Served

router = APIRouter(tags=["writing"])


class Order(Fields):
    titles: Titles = Field([], examples=[["高腰阔腿裤女夏季薄款"]])
    ids: list[Name] = Field([], max_length=MOST_TITLES, description="Products of the catalog")
    writer: Name | None = None
    aspect: Name | None = None
    user: Name | None = None
    category: Name | None = None
    kind: Name | None = None
    style: Names = Field([])
    length: int | None = Field(None, ge=LENGTHS[0], le=LENGTHS[-1], description="In characters")
    n: int = Field(1, ge=1, le=MOST_ALTERNATIVES, description="Alternatives for each product")
    template: str | None = Field(None, max_length=MAX_TEMPLATE_CHARACTERS, description="Wording around `{copy}`")
    decoding: Literal["vetted", "free"] = "vetted"
    raw: bool = Field(False, description="The bare network, with no guard")


@router.post("/write")
async def write(service: Served, order: Order) -> list[Written]:
    """Write copy, and log it as a run. Where the writer declines, `copy` is null and there is a `reason`."""
    return await service.writing.run(service.workspace.write, **dict(order))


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
