"""The verbs for summaries."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from kgcopy.runtime.models import DEMO, SAMPLE, AddStages, check_replaceable
from kgcopy.runtime.open_workspace import OpenWorkspace
from kgcopy.runtime.options import Paths, as_paths, takes
from kgcopy.summaries.request import LESSONS_STAGE, MOST_PAIRS, SummarizeRequest, Summary
from kgcopy.writer.config import WriterConfig
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions

SAMPLE_FILE = SAMPLE / "documents.jsonl"


class Summaries:
    def __init__(self, workspace: OpenWorkspace, add_stages: AddStages) -> None:
        self._workspace, self._add_stages = workspace, add_stages

    @takes(SummarizeRequest)
    def summarize(self, request: SummarizeRequest) -> list[Summary]:
        """Return what `summarize_each` yields, as a list."""
        return list(self._summarize(request))

    @takes(SummarizeRequest)
    def summarize_each(self, request: SummarizeRequest) -> Iterator[Summary]:
        """Summarize `texts`, which may share a `title`, and those in files: one row each, in order.

        The work is done and logged as a run before this returns.
        """
        return self._summarize(request)

    def _summarize(self, request: SummarizeRequest) -> Iterator[Summary]:
        import pyarrow as pa

        from kgcopy.summaries.runs import export_summaries, read_summaries, summarize_run
        from warehouse.reading.documents import DOCUMENTS, read_documents

        target = request.target(request.input)
        rows = pa.Table.from_pylist([{"title": request.title, "text": text} for text in request.texts], DOCUMENTS)
        documents = chain([rows], read_documents(as_paths(request.input), request.options))
        run = summarize_run(self._workspace.store, documents, request)
        if target:
            export_summaries(run, target)
        return read_summaries(run)

    def train_summaries(
        self, files: Paths = (), *, most: int = MOST_PAIRS, options: ReadOptions | None = None, **settings: Any
    ) -> dict[str, Any]:
        """Train on up to `most` texts with summaries: from files, or else the workspace's pairs that have details.

        `settings` are fields of `WriterConfig`. The report has each method's `scores` on held-out pairs, and the best
        `method`, which becomes the default.
        """
        from kgcopy.summaries.training import train
        from warehouse.reading.documents import read_summarized

        config, paths = WriterConfig("summary", **settings), as_paths(files)
        if most < 1:
            raise InputError(f"Cannot train on {most} pairs. Give 1 or more.")
        if is_demo := paths == [SAMPLE_FILE]:
            check_replaceable(self._workspace.store, [self._workspace.stages.get(LESSONS_STAGE)])
        batches = read_summarized(paths, options or ReadOptions()) if paths else None
        store = self._workspace.store
        return self._add_stages(store, DEMO if is_demo else "summarize", train(store, batches, most, config))
