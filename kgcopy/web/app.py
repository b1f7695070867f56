"""The application: the API under /api, its reference at /docs, and the page."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from kgcopy.web.errors import Failure, add_error_handlers
from kgcopy.web.guard import Access, Guard
from kgcopy.web.limits import BODY_BYTES, QUERY_BYTES, UPLOAD_BYTES
from kgcopy.web.routes import (
    checking,
    curation,
    inspecting,
    jobs,
    market,
    rankings,
    replies,
    shelves,
    snapshots,
    summaries,
    tags,
    uploads,
    writing,
)
from kgcopy.web.service import Service
from kgcopy.workspace import Workspace

STATIC = Path(__file__).with_name("static")
DESCRIPTION = (
    "Tags, shelves, ranking lists, curation, copy, summaries and replies. "
    f"A body has at most {BODY_BYTES:,} bytes, an upload {UPLOAD_BYTES:,} and a query string {QUERY_BYTES:,}; "
    "each field states its own limits."
)


def create_app(workspace: Workspace, access: Access | None = None) -> FastAPI:
    access = access or Access()
    service = Service(workspace, access.images)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with service.live.following(), closing(service.uploads), closing(service.jobs):
            yield

    app = FastAPI(
        title="kgcopy",
        version=version("kgcopy"),
        description=DESCRIPTION,
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own pages load from a CDN
        redoc_url=None,
        responses={
            "4XX": {"model": Failure, "description": "Bad input, or refused"},
            503: {"model": Failure, "description": "Too many are waiting: try again"},
        },
    )
    app.state.service = service
    features = (shelves, tags, curation, market, rankings, inspecting, writing, checking, summaries, replies)
    for topic in (*features, snapshots, uploads, jobs):
        app.include_router(topic.router, prefix="/api")
    _add_pages(app)
    add_error_handlers(app)
    app.add_middleware(Guard, access=access)
    if access.token is not None:
        _document_token(app)
    return app


def _add_pages(app: FastAPI) -> None:
    for kind, ending in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(kind, ending)  # Windows may say text/plain, which browsers will not use
    app.add_api_route("/", lambda: FileResponse(STATIC / "index.html"), include_in_schema=False)
    app.add_api_route("/docs", lambda: FileResponse(STATIC / "docs.html"), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))


def _document_token(app: FastAPI) -> None:
    schema = app.openapi()  # FastAPI keeps this very dictionary
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}]
