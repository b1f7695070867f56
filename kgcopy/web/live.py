"""Following a workspace's snapshots, so that no request waits for one to load."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from kgcopy.web.keywords import KeywordWeights
from kgcopy.workspace import Workspace
from warehouse.errors import InputError

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2


class Held(Workspace):
    """A workspace that stays on one snapshot, so that all the calls of one request agree."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._open.hold()
        self.is_empty = not self._open.stages
        self.has_catalog = not self.is_empty and "index" in self.current.stages

    @cached_property
    def keyword_weights(self) -> KeywordWeights:
        return KeywordWeights(self.current)

    def own_columns(self) -> list[str]:
        return self._shelves.view().columns.names()

    def is_stale(self) -> bool:
        if self.is_empty:
            return bool(self._open.store.ledger().current)
        return self._open.store.current().number != self.current.snapshot.number


class Live:
    """`workspace` is always loaded. The next snapshot loads beside it, and then takes its place."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = _loaded(workspace)

    @contextmanager
    def following(self) -> Iterator[None]:
        stopped = threading.Event()
        follower = threading.Thread(target=self._follow, args=(stopped,), daemon=True)
        follower.start()
        try:
            yield
        finally:
            stopped.set()
            follower.join()

    def _follow(self, stopped: threading.Event) -> None:
        reported = None
        while not stopped.wait(POLL_SECONDS):
            try:
                if self.workspace.is_stale():
                    self.workspace = _loaded(self.workspace)
                    logger.info("Serving snapshot %d", self.workspace.current.snapshot.number)
            except Exception as error:  # whatever is wrong with the new snapshot, the old one still serves
                if repr(error) != reported:
                    held = self.workspace
                    served = "no snapshot" if held.is_empty else f"snapshot {held.current.snapshot.number}"
                    logger.warning("Still serving %s: %s", served, error)
                reported = repr(error)


def _loaded(workspace: Workspace) -> Held:
    held = Held(workspace.folder)
    if not held.has_catalog:  # copy, checks, replies and summaries need no build
        return held
    list(held.recall("通勤 t恤", raw=True))  # any phrase loads the segmenter, the vectors, the index and their code
    with suppress(InputError):  # requests will report damaged decisions, until they are mended
        for tag in held.tags(1):
            held.recall(tag.tag)
    return held
