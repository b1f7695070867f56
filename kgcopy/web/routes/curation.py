"""The operator's decisions. Each verb answers with what it recorded, under one number that undoes it."""

from fastapi import APIRouter
from pydantic import Field

from kgcopy.web.limits import Count, Fields, Name, Names
from kgcopy.web.service import Served
from recall.curation.decisions import Decision

router = APIRouter(prefix="/decisions", tags=["curation"])


class Signed(Fields):
    author: Name | None = Field(None, description="By default the server's $KGCOPY_AUTHOR, else its login")


class Verdict(Signed):
    tags: Names


class Renaming(Signed):
    tag: Name
    name: Name


class Merger(Signed):
    tags: Names
    into: Name


class Definition(Signed):
    tag: Name
    products: Names


class Pin(Signed):
    tag: Name
    product: Name
    position: Count = 1


class Ban(Signed):
    tag: Name | None = Field(None, description="Without one, the ban holds on every shelf")
    products: Names = Field([])
    words: Names = Field([])
    categories: Names = Field([])


class Undoing(Signed):
    number: int


@router.get("")
async def decisions(service: Served) -> list[Decision]:
    """Every decision, undone ones included, oldest first."""
    return await service.desk.run(service.workspace.decisions)


@router.post("/approve")
async def approve(service: Served, verdict: Verdict) -> list[Decision]:
    """Let tags into the market. Any phrase may be approved."""
    return await service.desk.run(service.workspace.approve, **dict(verdict))


@router.post("/reject")
async def reject(service: Served, verdict: Verdict) -> list[Decision]:
    """Keep tags out of the market and the review."""
    return await service.desk.run(service.workspace.reject, **dict(verdict))


@router.post("/rename")
async def rename(service: Served, renaming: Renaming) -> list[Decision]:
    """Show a tag under another name."""
    return await service.desk.run(service.workspace.rename, **dict(renaming))


@router.post("/merge")
async def merge(service: Served, merger: Merger) -> list[Decision]:
    """Make synonyms one tag, with one shelf."""
    return await service.desk.run(service.workspace.merge, **dict(merger))


@router.post("/define")
async def define(service: Served, definition: Definition) -> list[Decision]:
    """Add example products, which then rank the tag's shelf in place of its words."""
    return await service.desk.run(service.workspace.define, **dict(definition))


@router.post("/pin")
async def pin(service: Served, pin: Pin) -> list[Decision]:
    """Hold a product at a position on a shelf."""
    return await service.desk.run(service.workspace.pin, **dict(pin))


@router.post("/ban")
async def ban(service: Served, ban: Ban) -> list[Decision]:
    """Keep products, with their variants, off one shelf or all. A ban beats a pin."""
    return await service.desk.run(service.workspace.ban, **dict(ban))


@router.post("/undo")
async def undo(service: Served, undoing: Undoing) -> list[Decision]:
    """Undo the decisions with this number."""
    return await service.desk.run(service.workspace.undo, **dict(undoing))
