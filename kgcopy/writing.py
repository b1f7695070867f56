"""Writing copy on request. Every request is logged as a run."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from kgcopy.current import Current
from kgcopy.worker import Workers
from kgcopy.writer.decoding import Decoding
from knowledge.context import knowledge_words
from warehouse.stages import PARTIAL, land


@dataclass(frozen=True)
class Written:
    id: str | None
    title: str
    copy: str | None
    reason: str | None
    run_id: str
    copy_id: int


def write_copies(current: Current, workers: Workers, products: pa.Table) -> Iterator[Written]:
    linked, entities = current.read_titles(products["title"].to_pylist())
    described = knowledge_words(linked.words, linked.links, entities, current.segmenter)
    products = products.append_column("title_words", linked.words).append_column("knowledge_words", described)
    run = current.store.runs / f"write-{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}"
    workers.submit(_write, run, current.stages["writer"], products).result()
    with pq.ParquetFile(run / "copies.parquet") as file:
        for batch in file.iter_batches(columns=list(Written.__annotations__)):
            yield from (Written(**row) for row in batch.to_pylist())


def _write(run: Path, writer: Path, products: pa.Table) -> None:
    from kgcopy.writer.logged import log_writing

    partial = run.with_suffix(PARTIAL)
    partial.mkdir()
    log_writing(partial, writer, products, Decoding(), "auto", "write")
    land(partial, run)
