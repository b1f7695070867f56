"""How products are read."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from kgcopy.inspecting.request import Inspected, InspectRequest
from kgcopy.web.limits import MOST_PRODUCTS, Fields, Name, Title, fields_of
from kgcopy.web.service import Served
from kgcopy.workspace import Workspace
from knowledge.products.record import LONGEST_TEXT

router = APIRouter(tags=["products"])

Text = Annotated[str, Field(max_length=LONGEST_TEXT)]


class ProductRecord(Fields):
    id: Name | int | None = None
    title: Title
    category: Text | None = None
    brand: Text | None = None
    attributes: Text | None = None
    details: Text | None = None


class InspectBody(fields_of(InspectRequest, attributes=Text, details=Text)):
    titles: list[Title] = Field([], max_length=MOST_PRODUCTS)
    ids: list[Name] = Field([], max_length=MOST_PRODUCTS, description="Products of the catalog")
    records: list[ProductRecord] = Field([], max_length=MOST_PRODUCTS)


@dataclass(frozen=True)
class Product:
    reading: Inspected
    price: float | None
    category: str | None
    url: str | None
    image: str | None


@router.get("/product")
async def product(service: Served, id: Name) -> Product:
    """One product of the catalog, and how it is read."""
    return await service.desk.run(_product, service.workspace, id)


def _product(workspace: Workspace, id_: str) -> Product:
    curator = workspace.current.bare_curator
    listing = curator.index.listing(curator.row(id_))
    shown = {name: listing[name] for name in ("price", "category", "url", "image")}
    return Product(workspace.inspect(ids=[id_])[0], **shown)


@router.post("/inspect")
async def inspect(service: Served, body: InspectBody) -> list[Inspected]:
    """Give what each product sells, its brand, its facts, and what its record denies or warns against."""
    return await service.desk.run(service.workspace.inspect, **body.model_dump())
