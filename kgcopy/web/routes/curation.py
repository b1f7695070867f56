"""The operator's decisions. Each verb answers with what it recorded, under one number that undoes it."""

from typing import Literal

from fastapi import APIRouter

from kgcopy.market.effects import Effect
from kgcopy.market.verbs import VERBS, Undo
from kgcopy.web.limits import Name, fields_of
from kgcopy.web.service import Served
from recall.curation.curator import Notice
from recall.curation.decisions import Decision

router = APIRouter(prefix="/decisions", tags=["curation"])


class Undoing(fields_of(Undo, number=int)):
    """Without a number, the author's own last decision."""


@router.get("")
async def decisions(
    service: Served, tag: Name | None = None, scope: Literal["shelf", "list"] = "shelf"
) -> list[Decision]:
    """Every decision, undone ones included, oldest first. With a tag, those that now shape its shelf or list."""
    return await service.desk.run(service.workspace.decisions, tag, scope)


@router.get("/notices")
async def notices(service: Served) -> list[Notice]:
    """The pins that cannot be shown, and the examples that have left the catalog."""
    return await service.desk.run(service.workspace.notices)


@router.post("/undo")
async def undo(service: Served, undoing: Undoing) -> list[Decision]:
    """Undo the decisions with this number."""
    return await service.desk.run(service.workspace.undo, **dict(undoing))


def _add_routes(verb: str, request: type) -> None:
    body = fields_of(request)

    @router.post(f"/{verb}", name=verb, description=request.__doc__)
    async def decide(service: Served, options: body) -> list[Decision]:  # type: ignore[valid-type]
        return await service.desk.run(getattr(service.workspace, verb), **dict(options))

    @router.post(f"/{verb}/preview", name=f"preview {verb}", description="What it would touch. Nothing is recorded.")
    async def preview(service: Served, options: body) -> Effect:  # type: ignore[valid-type]
        return await service.desk.run(service.workspace.preview, verb, **dict(options))


for _verb, _request in VERBS.items():
    _add_routes(_verb, _request)
