"""Summaries of long text."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from kgcopy.summaries.request import SummarizeRequest, Summary
from kgcopy.web.limits import MOST_TITLES, Title, fields_of
from kgcopy.web.service import Served

router = APIRouter(tags=["summaries"])


class SummarizeBody(fields_of(SummarizeRequest, title=Title, length=int)):
    texts: list[Annotated[str, Field(min_length=1)]] = Field(min_length=1, max_length=MOST_TITLES)


@router.post("/summarize")
async def summarize(service: Served, body: SummarizeBody) -> list[Summary]:
    """Summarise each text, and log it as a run."""
    return await service.writing.run(service.workspace.summarize, **dict(body))
