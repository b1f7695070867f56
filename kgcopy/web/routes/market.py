"""The week's review, and the market to publish."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from kgcopy.market.request import ReviewRequest
from kgcopy.market.weekly import Review
from kgcopy.web.downloads import FILE_RESPONSES, Format, download
from kgcopy.web.limits import fields_of
from kgcopy.web.service import Served

router = APIRouter(tags=["market"])


class ReviewQuery(fields_of(ReviewRequest, since=int)):
    """What is compared, and how long shelves are."""


class MarketQuery(ReviewQuery):
    format: Format = "json"


@router.get("/review")
async def review(service: Served, query: Annotated[ReviewQuery, Query()]) -> Review:
    """What changed since an earlier snapshot, and what needs attention."""
    return await service.market.run(service.workspace.review, **dict(query))


@router.get("/market", response_class=Response, responses=FILE_RESPONSES)
async def market(service: Served, query: Annotated[MarketQuery, Query()]) -> Response:
    """The shelves of the approved tags, as the file that `kgcopy market --out` writes."""
    workspace = service.workspace
    export = partial(workspace.export_market, **query.model_dump(exclude={"format"}))
    return await service.market.run(download, f"market-{workspace.current.snapshot.number}", query.format, export)
