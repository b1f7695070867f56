"""The verbs that work on titles."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from kgcopy.copywriting.request import Attention, WriteRequest, Written
from kgcopy.runtime.models import DEFAULT_WRITER
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import Texts, as_texts, takes

if TYPE_CHECKING:
    import pyarrow as pa

    from kgcopy.copywriting.links import Link


class Copywriting:
    def __init__(self, workspace: OpenWorkspace, stale_copies: Callable[[], pa.Table]) -> None:
        self._workspace, self._stale_copies = workspace, stale_copies

    def link(self, titles: Texts) -> list[Link]:
        from kgcopy.copywriting.links import link_titles

        return link_titles(self._workspace.current, as_texts(titles))

    @takes(WriteRequest)
    def write(self, request: WriteRequest) -> list[Written]:
        """Return what `write_each` yields, as a list."""
        return list(self._write(request))

    @takes(WriteRequest)
    def write_each(self, request: WriteRequest) -> Iterator[Written]:
        """Write copy for titles, for the catalog's products with these `ids`, and for the products in files.

        The work is done and logged as a run before this returns; a large one's rows are then read from the log as they
        are asked for. A product has up to `n` rows, or one with a reason. A large request that is interrupted resumes
        when it is made again.
        """
        return self._write(request)

    def highlights(self, ids: Texts) -> dict[str, tuple[str, str]]:
        """Return a short highlight, with its run's id, for each of the catalog's products that gets one."""
        written = self.write(ids=ids, kind="short_highlight") if ids else []
        return {it.id: (it.copy, it.run_id) for it in written if it.id and it.copy}

    def controls(self, writer: str | None = None) -> dict[str, list[str]]:
        """Return the values that each control of `write` accepts."""
        from kgcopy.copywriting.controls import known_controls

        return known_controls(self._workspace.stages, writer or DEFAULT_WRITER)

    def attention(self, run_id: str, copy_id: int) -> Attention:
        """Return which title words led to each word of a logged copy."""
        from kgcopy.copywriting.runs import read_attention

        return read_attention(self._workspace.store.runs, run_id, copy_id)

    def _write(self, request: WriteRequest) -> Iterator[Written]:
        from kgcopy.copywriting.runs import export_run, read_written, write_run
        from kgcopy.runtime.records import product_records

        workspace, target = self._workspace, request.target(request.input)
        stages = workspace.current.stages if request.ids or request.stale else workspace.stages  # those take a build
        stale = self._stale_copies() if request.stale else None
        records = product_records(stages, request.titles, request.ids, request.input, request.options, stale)
        if request.server:
            from kgcopy.copywriting.language_model.runs import write_by_model

            run = write_by_model(workspace, records, request)
        else:
            run = write_run(workspace, stages, records, request)
        if target:
            export_run(run.folder, target)
        return read_written(run)
