"""Ranking lists. The first request after a refresh makes them, and the others wait for it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from kgcopy.rankings.lists import Heading, LeftOut, RankingList
from kgcopy.rankings.request import LIST_LENGTH, LONGEST_LIST, RankingsRequest
from kgcopy.web.downloads import FILE_RESPONSES, Format, download
from kgcopy.web.limits import Name, fields_of
from kgcopy.web.service import Served
from recall.curation.curator import Notice

MOST_LISTS = 1_000

Lists = Annotated[int, Field(le=MOST_LISTS)]
Length = Annotated[int, Field(ge=1, le=LONGEST_LIST, description="Products a list")]

router = APIRouter(tags=["rankings"])


class RankingsQuery(fields_of(RankingsRequest, {"words": "word"}, lists=Lists)):
    format: Format = "json"


@dataclass(frozen=True)
class Found:
    ranking: RankingList | None
    notices: list[Notice]


@router.get("/ranking-titles")
async def ranking_titles(service: Served, word: Annotated[list[Name] | None, Query()] = None) -> list[Heading]:
    """What each list is about, the chief ones first."""
    return await service.rankings.run(service.workspace.ranking_titles, word or ())


@router.get("/ranking")
async def ranking(service: Served, title: Name, top: Length = LIST_LENGTH) -> Found:
    """One list after curation, with its pins that cannot show. `ranking` is null if no list has that title."""
    found = await service.rankings.run(service.workspace.ranking, title, top)
    return Found(next(iter(found), None), found.notices)


@router.get("/left-out")
async def left_out(service: Served) -> list[LeftOut]:
    """The best sellers that are on no list, each with the reason."""
    return await service.rankings.run(service.workspace.left_out)


@router.get("/rankings", response_class=Response, responses=FILE_RESPONSES)
async def rankings(service: Served, query: Annotated[RankingsQuery, Query()]) -> Response:
    """Lists with their products, as the file that `kgcopy rankings --out` writes."""
    workspace = service.workspace

    def export(path: Path) -> None:
        workspace.rankings(**query.model_dump(exclude={"format"}), out=path)

    return await service.market.run(download, f"rankings-{workspace.current.snapshot.number}", query.format, export)
