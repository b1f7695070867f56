"""The tags, and what stands behind each."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Query

from kgcopy.market.tags import MarketTag, Proposal
from kgcopy.web.keywords import Keyword
from kgcopy.web.limits import Name
from kgcopy.web.live import Held
from kgcopy.web.service import Served
from knowledge.linking.names import name_key

router = APIRouter(tags=["tags"])


@dataclass(frozen=True)
class TagFacts:
    tag: str
    known: MarketTag | None
    keywords: list[Keyword]
    proposals: list[Proposal]
    columns: list[str]  # the user's own, by which a rule may order its shelf


@router.get("/tags")
async def tags(
    service: Served,
    top: Annotated[int | None, Query(ge=1)] = None,
    status: Literal["pending", "approved", "rejected"] | None = None,
) -> list[MarketTag]:
    """New and rising tags, then the rest by their shelves, then the typed ones."""
    return await service.desk.run(service.workspace.tags, top, status)


@router.get("/tag")
async def tag(service: Served, tag: Name) -> TagFacts:
    """What stands behind a tag, found by any of its names. `known` is null for a phrase never mined or curated."""
    return await service.desk.run(_facts, service.workspace, tag)


def _facts(workspace: Held, phrase: str) -> TagFacts:
    name = workspace.decision_file.curation().find(phrase).name
    known = next((tag for tag in workspace.tags() if name_key(tag.tag) == name_key(name)), None)
    name = known.tag if known else name
    proposals = [proposal for proposal in workspace.proposals() if name in (proposal.tag, proposal.into)]
    keywords = workspace.keyword_weights.of(known) if known else []
    return TagFacts(name, known, keywords, proposals, workspace.own_columns())
