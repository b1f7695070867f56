"""The verbs for summaries."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import Any

from kgcopy.runtime.home import Base, Paths, Texts, as_paths, as_texts, export_target
from kgcopy.runtime.models import DEMO, SAMPLE, check_replaceable
from kgcopy.summaries.records import LESSONS_STAGE, MOST_CHARACTERS, MOST_PAIRS, Request, Summary
from kgcopy.writer.config import WriterConfig
from warehouse.errors import InputError, check_text
from warehouse.reading.options import ReadOptions

SAMPLE_FILE = SAMPLE / "documents.jsonl"


class Summaries(Base):
    def summarize(self, texts: Texts = (), input: Paths = (), **settings: Any) -> list[Summary]:
        """Return what `summarize_each` yields, as a list."""
        return list(self.summarize_each(texts, input, **settings))

    def summarize_each(
        self,
        texts: Texts = (),
        input: Paths = (),
        *,
        title: str | None = None,
        method: str | None = None,
        length: int | None = None,
        options: ReadOptions | None = None,
        out: str | os.PathLike[str] | None = None,
        device: str = "auto",
        scheduler: str | None = None,
    ) -> Iterator[Summary]:
        """Summarize `texts`, which may share a `title`, and those in files: one row each, in order.

        `length` is the most characters. The work is done and logged as a run before this returns.
        """
        import pyarrow as pa

        from kgcopy.summaries.runs import export_summaries, read_summaries, summarize_run
        from warehouse.reading.documents import DOCUMENTS, read_documents

        request, typed, files = Request(method, length, device), as_texts(texts), as_paths(input)
        if (longest := max(map(len, typed), default=0)) > MOST_CHARACTERS:
            raise InputError(f"A text has {longest:,} characters. Give up to {MOST_CHARACTERS:,}: split it in parts.")
        if title and not typed:
            raise InputError(f"The title {title} has no text. For files, name a column with --column title=NAME.")
        target = export_target(out, files)
        rows = pa.Table.from_pylist([{"title": title and check_text(title), "text": text} for text in typed], DOCUMENTS)
        documents = chain([rows], read_documents(files, options or ReadOptions()))
        run = summarize_run(self._store, documents, request, scheduler)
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
            check_replaceable(self._store, [self._stages().get(LESSONS_STAGE)])
        batches = read_summarized(paths, options or ReadOptions()) if paths else None
        return train(self._store, batches, most, config, DEMO if is_demo else "summarize")
