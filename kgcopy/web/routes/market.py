"""The week's review, and the market to publish."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from kgcopy.api.market import SHELF_LENGTH, SHORTEST_SHELF
from kgcopy.market.weekly import Review
from kgcopy.web.limits import Count, Fields
from kgcopy.web.service import Served
from kgcopy.workspace import Workspace

MEDIA_TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "html": "text/html",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

router = APIRouter(tags=["market"])


class ReviewQuery(Fields):
    top: Count = Field(SHELF_LENGTH, description="Products a shelf")
    least: Count = Field(SHORTEST_SHELF, description="A shelf that fewer products fit is a sourcing gap")
    since: int | None = Field(None, description="The snapshot to compare with: by default the one before")


class MarketQuery(ReviewQuery):
    format: Literal["json", "csv", "html", "xlsx"] = "json"


@router.get("/review")
async def review(service: Served, query: Annotated[ReviewQuery, Query()]) -> Review:
    """What changed since an earlier snapshot, and what needs attention."""
    return await service.market.run(service.workspace.review, **dict(query))


@router.get("/market", response_class=Response, responses={200: {"content": {key: {} for key in MEDIA_TYPES.values()}}})
async def market(service: Served, query: Annotated[MarketQuery, Query()]) -> Response:
    """The shelves of the approved tags, as the file that `kgcopy market --out` writes."""
    workspace = service.workspace
    name = f"market-{workspace.current.snapshot.number}.{query.format}"
    content = await service.market.run(_export, workspace, name, query)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=MEDIA_TYPES[query.format])


def _export(workspace: Workspace, name: str, query: MarketQuery) -> bytes:
    with TemporaryDirectory() as folder:
        workspace.export_market(Path(folder, name), query.top, least=query.least, since=query.since)
        return Path(folder, name).read_bytes()
