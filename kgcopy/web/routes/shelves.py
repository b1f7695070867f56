"""Shelves, and the reverse look-up."""

from collections import Counter
from dataclasses import dataclass
from heapq import nlargest
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field
from pydantic_core import to_json

from kgcopy.market.request import RecallRequest
from kgcopy.web.chinese import in_chinese
from kgcopy.web.limits import Count, Name, fields_of
from kgcopy.web.service import Served, revision
from kgcopy.workspace import Workspace
from knowledge.linking.names import category_levels, name_key
from recall.search.matches import Shelf
from recall.shelves.reverse import Fit
from warehouse.inputs import LONGEST_TAG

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
    return to_json(
        vars(shelf) | {"reason_zh": in_chinese(shelf.reason)} if shelf.reason else shelf, inf_nan_mode="null"
    )


@router.get("/product-tags")
async def product_tags(service: Served, id: Name, top: Count = 10) -> list[Fit]:
    """The tags whose shelves a product is pinned to or fits."""
    return await service.desk.run(service.workspace.tags_of, id, top)


@router.get("/categories")
async def categories(service: Served, word: Name | None = None) -> list[Category]:
    """The largest categories and their parents, each with the products on sale that a filter on it would pass."""
    return await service.desk.run(_categories, service.workspace, name_key(word or ""))


def _categories(workspace: Workspace, word: str) -> list[Category]:
    index = workspace.current.recaller.index
    sizes = Counter(index.categories[index.on_sale].tolist())
    paths = map(category_levels, index.products["category"].drop_null().unique().to_pylist())
    names = dict.fromkeys("/".join(levels[: depth + 1]) for levels in paths for depth in range(len(levels)))
    found = (Category(name, sum(sizes[code] for code in set(index.category_codes.get(name, ())))) for name in names)
    return nlargest(
        MOST_CATEGORIES, (it for it in found if it.products and word in it.category), lambda it: it.products
    )
