"""Shelves, and the reverse look-up."""

from dataclasses import dataclass
from typing import Annotated

import pyarrow.compute as pc
from fastapi import APIRouter, Query, Response
from pydantic import Field
from pydantic_core import to_json

from kgcopy.market.request import RecallRequest
from kgcopy.web.limits import Count, Name, fields_of
from kgcopy.web.service import Served, revision
from kgcopy.workspace import Workspace
from recall.search.matches import Shelf
from recall.search.query import LONGEST_TAG
from recall.shelves.reverse import Fit

MOST_CATEGORIES = 500

router = APIRouter(tags=["shelves"])


class ShelfQuery(fields_of(RecallRequest, {"categories": "category"})):
    tag: str = Field("", max_length=LONGEST_TAG, description="Any phrase", examples=["通勤"])


@dataclass(frozen=True)
class Category:
    category: str
    products: int


@router.get("/recall", response_model=Shelf)
async def recall(service: Served, query: Annotated[ShelfQuery, Query()]) -> Response:
    """The products that fit a tag, after curation. An empty shelf is no error, and has a `reason`."""
    workspace = service.workspace
    question = to_json([revision(workspace), query])
    shelf, outcome = await service.cache.answer(question, lambda: service.shelves.run(_shelf_json, workspace, query))
    headers = {"Kgcopy-Snapshot": str(workspace.current.snapshot.number), "Cache-Status": f"kgcopy; {outcome}"}
    return Response(shelf, headers=headers, media_type="application/json")


def _shelf_json(workspace: Workspace, query: ShelfQuery) -> bytes:
    shelf = workspace.recall(**dict(query))
    return to_json(shelf, inf_nan_mode="null")


@router.get("/product-tags")
async def product_tags(service: Served, id: Name, top: Count = 10) -> list[Fit]:
    """The tags whose shelves a product is pinned to or fits."""
    return await service.desk.run(service.workspace.tags_of, id, top)


@router.get("/categories")
async def categories(service: Served) -> list[Category]:
    """The catalog's largest categories, for filtering."""
    return await service.desk.run(_categories, service.workspace)


def _categories(workspace: Workspace) -> list[Category]:
    counts = pc.value_counts(workspace.current.recaller.index.products["category"].drop_null())
    largest = counts.sort("descending", by="counts")[:MOST_CATEGORIES]
    return [Category(*row.values()) for row in largest.to_pylist()]
