"""Copy that the network writes freely, raw or under the guard. It runs in a worker, which keeps the writer loaded."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgcopy.copywriting.controls import code_of
from kgcopy.copywriting.obeying import UnmetError
from kgcopy.copywriting.runs import FreeTask
from kgcopy.copywriting.templates import in_template
from kgcopy.guard.decoding import allowed_words
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.guard import Guard
from kgcopy.phrasing.product import Product, read_products
from kgcopy.phrasing.refusals import refusal, unusable_title
from kgcopy.runtime.records import Records
from kgcopy.runtime.tasks import PART
from kgcopy.writer.brief import Brief, Copy
from kgcopy.writer.decoding.free import write_freely
from kgcopy.writer.logged import logged_row
from kgcopy.writer.reading import Row, TitleReader
from kgcopy.writer.writer import Writer
from knowledge.text.normalizing import join_words
from knowledge.text.segmenter import open_segmenter
from warehouse.store.runs import COPIES

NOTHING_PASSES = "no copy passes the guard: the product's record supports too little"

Outcome = list[Copy] | str  # or the reason why there is none


def write_records(task: FreeTask, records: Records) -> pa.Table:
    writer = warm_writer(task.writer, task.device)
    rows = _reader(task.stages["knowledge"], task.stages["lexicon"]).read(records)
    size = len(rows) if task.request.raw else PART[writer.device.type]  # the writer batches raw copy by length
    parts = (_write_part(task, writer, rows[first : first + size]) for first in range(0, len(rows), size))
    return pa.Table.from_struct_array(pa.array([row for part in parts for row in part], pa.struct(COPIES)))


@lru_cache(2)
def warm_writer(stage: Path, device: str = "auto") -> Writer:
    return Writer.load(stage, device)


@lru_cache(1)
def _reader(knowledge: Path, lexicon: Path) -> TitleReader:
    return TitleReader(knowledge, open_segmenter(lexicon))


def _write_part(task: FreeTask, writer: Writer, rows: list[Row]) -> Iterator[dict[str, Any]]:
    request, guard, products = task.request, None, list[Product]()
    if request.template or not request.raw:
        products = read_products(rows, reader := task.reader())
        guard = None if request.raw else Guard(task.law, reader, strict=True)
    refusals = list(map(refusal, products)) if guard else [unusable_title(row["title"] or "") for row in rows]
    kept = [at for at, refused in enumerate(refusals) if not refused]
    briefs = [_brief(rows[at], task) for at in kept]
    written: Sequence[Outcome] = []
    if kept and guard:
        written = _guarded(task, writer, guard, briefs, [products[at] for at in kept])
    elif kept:
        written = write_freely(writer, briefs, request.n)
    outcomes, for_templates = iter(written), guard and Guard(task.law, guard.reader)
    for at, row in enumerate(rows):
        outcome = refusals[at] or next(outcomes)
        logged = [logged_row(row, copy) for copy in ([outcome] if isinstance(outcome, str) else outcome)]
        try:
            for each in logged if request.template and not isinstance(outcome, str) else ():
                each["copy"] = in_template(request.template, each["copy"], products[at], for_templates)
        except UnmetError as unmet:
            logged = [logged_row(row, str(unmet))]
        yield from logged


def _brief(row: Row, task: FreeTask) -> Brief:
    request = task.request
    return Brief(
        row["title_words"],
        row["knowledge_words"],
        aspect=code_of("aspect", request.aspect, task.writer),
        user=code_of("user", request.user, task.writer),
        category=request.category or row["category"],
        kind=request.kind,
        style=request.style,
        length=request.length,
        faithful=not request.raw,
        types=row["title_types"],
    )


def _guarded(
    task: FreeTask, writer: Writer, guard: Guard, briefs: list[Brief], products: list[Product]
) -> list[Outcome]:
    """Decode freely but for claims, then cut from each copy what the guard still finds."""
    segmenter = _reader(task.stages["knowledge"], task.stages["lexicon"]).segmenter

    def sound(copies: list[Copy], evidence: Evidence) -> list[list[str]]:
        repaired = (guard.repair(join_words(copy.words), evidence) for copy in copies)
        return [segmenter.cut(text) for text in dict.fromkeys(repaired) if text]

    evidence = [product.evidence for product in products]
    written = write_freely(writer, briefs, task.request.n, allowed_words(writer, guard, evidence))
    texts = list(map(sound, written, evidence))
    readers = [brief for brief, alternatives in zip(briefs, texts, strict=True) for _ in alternatives]
    read = writer.read(readers, (words for alternatives in texts for words in alternatives), scored=False)
    return [[next(read) for _ in alternatives] or NOTHING_PASSES for alternatives in texts]
