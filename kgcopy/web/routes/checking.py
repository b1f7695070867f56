"""Checking copy against its record."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from kgcopy.checking.request import MOST_CHARACTERS, Checked, CheckRequest
from kgcopy.web.limits import MOST_PRODUCTS, Fields, Name, Title, fields_of
from kgcopy.web.service import Served

router = APIRouter(tags=["checking"])

Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]


class CopyAndRecord(Fields):
    id: Name | int | None = None
    title: Title
    copy_: Text = Field(alias="copy")  # every pydantic model has a method of that name
    category: Text | None = None
    brand: Text | None = None
    attributes: Text | dict[str, str | float | bool | None] | None = None
    details: Text | None = None


class CheckBody(fields_of(CheckRequest, title=Title, attributes=Text, details=Text)):
    copies: list[Text] = Field([], max_length=MOST_PRODUCTS, description="Copy for the product that `title` names")
    records: list[CopyAndRecord] = Field([], max_length=MOST_PRODUCTS, description="Copies, each with its own record")


@router.post("/check")
async def check(service: Served, body: CheckBody) -> list[Checked]:
    """Give each copy's findings, with their places, rules and reasons, and a repaired text where there is one."""
    return await service.desk.run(service.workspace.check, **body.model_dump(by_alias=True))
