"""The week's review, and the market to publish."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from kgcopy.market.request import ExportRequest, PublishRequest, ReviewRequest
from kgcopy.market.storefront import CampaignState, PublishedShelf
from kgcopy.market.weekly import Review
from kgcopy.web.downloads import FILE_RESPONSES, Format, download
from kgcopy.web.limits import Name, fields_of
from kgcopy.web.service import Served

router = APIRouter(tags=["market"])


class ReviewQuery(fields_of(ReviewRequest, since=int)):
    """What is compared, and how long shelves are."""


class MarketQuery(fields_of(ExportRequest, since=int)):
    format: Format = "json"


class Publishing(fields_of(PublishRequest, since=int)):
    """What is published, and by whom."""


@router.get("/review")
async def review(service: Served, query: Annotated[ReviewQuery, Query()]) -> Review:
    """What changed since the last publication and why, and what needs attention."""
    return await service.market.run(service.workspace.review, **dict(query))


@router.get("/market", response_class=Response, responses=FILE_RESPONSES)
async def market(service: Served, query: Annotated[MarketQuery, Query()]) -> Response:
    """The shelves of the approved tags or a campaign, as the file that `kgcopy market --draft --out` writes."""
    workspace = service.workspace
    export = partial(workspace.export_market, draft=True, **query.model_dump(exclude={"format"}))
    return await service.market.run(download, f"market-{workspace.current.snapshot.number}", query.format, export)


@router.post("/publish")
async def publish(service: Served, publishing: Publishing) -> dict[str, int]:
    """Make today's shelves the ones that `/published` gives, and that the next review starts from."""
    return (await service.market.run(service.workspace.publish, **dict(publishing))).summary()


@router.get("/published")
async def published(service: Served, campaign: Name | None = None) -> list[PublishedShelf]:
    """For a storefront: the published shelves of the market and of running campaigns, less what is off sale."""
    return await service.shelves.run(service.workspace.published, campaign)


@router.get("/campaigns")
async def campaigns(service: Served) -> list[CampaignState]:
    return await service.desk.run(service.workspace.campaigns)
