"""What the routes share."""

from typing import Annotated

from fastapi import Depends, Request

from kgcopy.market.editions import PUBLISHED
from kgcopy.web.cache import AnswerCache
from kgcopy.web.jobs import Jobs
from kgcopy.web.lanes import Lane
from kgcopy.web.live import Held, Live
from kgcopy.web.uploads import Uploads
from kgcopy.workspace import Workspace
from warehouse.store.atomic import file_version

CACHE_BYTES = 64 * 2**20


class Service:
    def __init__(self, workspace: Workspace, images: bool) -> None:
        self.live, self.images = Live(workspace), images
        self.uploads, self.jobs = Uploads(), Jobs(workspace.folder)
        self.files = Lane("files", threads=1, waiting=8)
        self.shelves = Lane("shelves", threads=2, waiting=1000)
        self.desk = Lane("look-ups and decisions", threads=2, waiting=100)
        self.market = Lane("the review or an export", threads=1, waiting=16)
        self.rankings = Lane("ranking lists", threads=2, waiting=100)  # the first request makes them
        self.writing = Lane("the writer", threads=1, waiting=8)
        self.replies = Lane("replies", threads=2, waiting=100)
        self.cache = AnswerCache(CACHE_BYTES)

    @property
    def workspace(self) -> Held:
        return self.live.workspace


def revision(workspace: Workspace) -> str:
    """Return a text that changes whenever the snapshot, the decisions or a publication do."""
    versions = workspace.decision_file.version(), file_version(workspace.folder / PUBLISHED)
    return f"{workspace.current.snapshot.number}-{abs(hash(versions)):x}"


async def _service(request: Request) -> Service:
    return request.app.state.service


Served = Annotated[Service, Depends(_service)]
