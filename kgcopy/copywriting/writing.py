"""What a worker does with its part of a request. The writer and the clause store stay loaded between parts."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgcopy.copywriting.refusals import nothing_passes, refusal, unusable_title
from kgcopy.copywriting.request import Controls
from kgcopy.copywriting.runs import WriteTask
from kgcopy.copywriting.vetted.composer import Case, Composer
from kgcopy.copywriting.vetted.pool import Steering
from kgcopy.copywriting.vetted.store import ClauseStore
from kgcopy.guard.checks import LEAST_REPAIRED, Guard
from kgcopy.guard.claims import Record
from kgcopy.guard.decoding import copy_only
from kgcopy.runtime.records import Records
from kgcopy.runtime.tasks import PART
from kgcopy.writer.brief import Brief, Copy
from kgcopy.writer.decoding.free import write_freely
from kgcopy.writer.logged import logged_row
from kgcopy.writer.reading import Product, ProductReader
from kgcopy.writer.writer import Writer
from knowledge.text.normalizing import normalize
from knowledge.text.segmenter import Segmenter, open_segmenter
from knowledge.vectors.encoder import Encoder
from warehouse.store.runs import COPIES


def write_records(task: WriteTask, records: Records) -> pa.Table:
    writer = warm_writer(task.writer, task.device)
    products = _reader(task.knowledge, task.lexicon).read(records, not task.request.raw)
    size = len(products) if task.request.raw else PART[writer.device.type]  # the writer batches raw copy by length
    parts = (_write_part(task, writer, products[first : first + size]) for first in range(0, len(products), size))
    return pa.Table.from_struct_array(pa.array([row for part in parts for row in part], pa.struct(COPIES)))


def _write_part(task: WriteTask, writer: Writer, products: list[Product]) -> list[dict[str, Any]]:
    request = task.request
    outcomes: list[list[Copy] | str] = [unusable_title(product) or [] for product in products]
    rows = [row for row, outcome in enumerate(outcomes) if not outcome]
    if rows:
        worded = [products[row] for row in rows]
        briefs = [_brief(product, request) for product in worded]
        written = write_freely(writer, briefs, request.n) if request.raw else _guarded(task, writer, worded, briefs)
        for row, outcome in zip(rows, written, strict=True):
            outcomes[row] = outcome
    logged = (_logged(task, product, outcome) for product, outcome in zip(products, outcomes, strict=True))
    return [row for group in logged for row in group]


@lru_cache(2)
def warm_writer(stage: Path, device: str = "auto") -> Writer:
    return Writer.load(stage, device)


@lru_cache(1)
def warm_composer(clauses: Path, encoder: Path, lexicon: Path) -> Composer:
    return Composer(ClauseStore(clauses), Encoder.load(encoder), _segmenter(lexicon))


@lru_cache(1)
def _reader(knowledge: Path, lexicon: Path) -> ProductReader:
    return ProductReader(knowledge, _segmenter(lexicon))


@lru_cache(1)
def _segmenter(lexicon: Path) -> Segmenter:
    return open_segmenter(lexicon)


def _brief(product: Product, request: Controls) -> Brief:
    return Brief(
        product["title_words"],
        product["knowledge_words"],
        aspect=request.aspect,
        user=request.user,
        category=request.category or product["category"],
        kind=request.kind,
        style=request.style,
        length=request.length,
        faithful=not request.raw,
        types=product["title_types"],
    )


def _guarded(
    task: WriteTask, writer: Writer, products: list[Product], briefs: list[Brief]
) -> Sequence[list[Copy] | str]:
    request, composer = task.request, warm_composer(task.clauses, task.encoder, task.lexicon)
    guard, cases = Guard(composer.store.claims, task.law), composer.study(products)
    refusals = [refusal(case) for case in cases]
    cases = [case for case, refused in zip(cases, refusals, strict=True) if not refused]
    briefs = [brief for brief, refused in zip(briefs, refusals, strict=True) if not refused]
    if not cases:
        copies: Iterator[list[Copy]] = iter([])
    elif request.decoding == "vetted":
        copies = iter(composer.compose(writer, guard, briefs, cases, _steering(writer, request), request.n))
    else:
        copies = _repaired(writer, guard, briefs, cases, request.n)
    return [refused or next(copies) or nothing_passes(request) for refused in refusals]


def _steering(writer: Writer, request: Controls) -> Steering:
    leanings = writer.blueprint.leanings
    aspects = {name.removeprefix("aspect="): words for name, words in leanings.items() if name.startswith("aspect=")}
    aspect = aspects.pop(request.aspect or "", None)
    others = [] if aspect is None else list(aspects.values())
    user = leanings.get(f"user={request.user}")
    return Steering(request.kind, request.length, tuple(request.style), aspect, others, user, request.user)


def _repaired(writer: Writer, guard: Guard, briefs: list[Brief], cases: list[Case], n: int) -> Iterator[list[Copy]]:
    """Decode freely but for claims, then cut from each copy what the guard still finds."""

    def sound(copies: list[Copy], record: Record) -> list[list[str]]:
        cut = ((guard.repair(copy.words, record), copy) for copy in copies)
        kept = (tuple(words) for words, copy in cut if len(words) > LEAST_REPAIRED * len(copy.words))
        return [list(words) for words in dict.fromkeys(kept) if not guard.fault(words, record)]

    records = [case.subject.record for case in cases]
    texts = list(map(sound, write_freely(writer, briefs, n, copy_only(writer, guard, records)), records))
    readers = [brief for brief, alternatives in zip(briefs, texts, strict=True) for _ in alternatives]
    read = writer.read(readers, (words for alternatives in texts for words in alternatives), scored=False)
    return ([next(read) for _ in alternatives] for alternatives in texts)


def _logged(task: WriteTask, product: Product, outcome: list[Copy] | str) -> list[dict[str, Any]]:
    if isinstance(outcome, str):
        return [logged_row(product, outcome)]
    rows = [logged_row(product, copy) for copy in outcome]
    for row in rows:
        row["copy"] = task.request.set_in_template(row["copy"], product["title"], product["brand"])
        if not task.request.raw and (phrase := task.law.breach(normalize(row["copy"]))):
            return [logged_row(product, f"the template brings in {phrase}, which is on the forbidden list")]
    return rows
