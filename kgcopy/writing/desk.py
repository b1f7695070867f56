"""What a worker does with its part of a request. The writer and the clause store stay loaded between parts."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgcopy.stored import open_segmenter
from kgcopy.writer.brief import Brief, Copy
from kgcopy.writer.free import copy_only, write_freely
from kgcopy.writer.guard.checks import Guard
from kgcopy.writer.guard.claims import Record
from kgcopy.writer.logged import logged_row
from kgcopy.writer.vetted.composer import Case, Composer
from kgcopy.writer.vetted.pool import Steering
from kgcopy.writer.vetted.store import ClauseStore
from kgcopy.writer.writer import Writer
from kgcopy.writing.order import Order
from kgcopy.writing.refusals import nothing_passes, refusal, unusable_title
from kgcopy.writing.request import Request
from knowledge.encoder import Encoder
from knowledge.text import normalize
from warehouse.runs import COPIES

Product = dict[str, Any]

LEAST_REPAIRED = 0.4  # the share of a free copy that must be left once the guard has cut it


def write_part(order: Order, products: list[Product]) -> pa.Table:
    request, writer = order.request, _writer(order.writer)
    outcomes: list[list[Copy] | str] = [unusable_title(product) or [] for product in products]
    rows = [row for row, outcome in enumerate(outcomes) if not outcome]
    if rows:
        worded = [products[row] for row in rows]
        briefs = [_brief(product, request) for product in worded]
        written = write_freely(writer, briefs, request.n) if request.raw else _guarded(order, worded, briefs)
        for row, outcome in zip(rows, written, strict=True):
            outcomes[row] = outcome
    logged = (_logged(order, product, outcome) for product, outcome in zip(products, outcomes, strict=True))
    return pa.Table.from_pylist([row for group in logged for row in group], COPIES)


@lru_cache(2)
def _writer(stage: Path) -> Writer:
    return Writer.load(stage)


@lru_cache(1)
def _composer(clauses: Path, encoder: Path, lexicon: Path) -> Composer:
    return Composer(ClauseStore(clauses), Encoder.load(encoder), open_segmenter(lexicon))


def _brief(product: Product, request: Request) -> Brief:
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


def _guarded(order: Order, products: list[Product], briefs: list[Brief]) -> Sequence[list[Copy] | str]:
    request, writer = order.request, _writer(order.writer)
    composer = _composer(order.clauses, order.encoder, order.lexicon)
    guard, cases = Guard(composer.store.claims, order.law), composer.study(products)
    refusals = [refusal(case) for case in cases]
    cases = [case for case, refused in zip(cases, refusals, strict=True) if not refused]
    briefs = [brief for brief, refused in zip(briefs, refusals, strict=True) if not refused]
    if not cases:
        texts = []
    elif request.decoding == "vetted":
        texts = composer.compose(writer, guard, briefs, cases, _steering(writer, request), request.n)
    else:
        texts = _repaired(writer, guard, briefs, cases, request.n)
    readers = [brief for brief, alternatives in zip(briefs, texts, strict=True) for _ in alternatives]
    read = writer.read(readers, (words for alternatives in texts for words in alternatives), scored=False)
    copies = ([next(read) for _ in alternatives] for alternatives in texts)
    return [refused or next(copies) or nothing_passes(request) for refused in refusals]


def _steering(writer: Writer, request: Request) -> Steering:
    leanings = writer.blueprint.leanings
    aspects = {name.removeprefix("aspect="): words for name, words in leanings.items() if name.startswith("aspect=")}
    aspect = aspects.pop(request.aspect or "", None)
    others = [] if aspect is None else list(aspects.values())
    user = leanings.get(f"user={request.user}")
    return Steering(request.kind, request.length, request.style, aspect, others, user, request.user)


def _repaired(writer: Writer, guard: Guard, briefs: list[Brief], cases: list[Case], n: int) -> list[list[list[str]]]:
    """Decode freely but for claims, then cut from each copy what the guard still finds."""

    def sound(copies: list[Copy], record: Record) -> list[list[str]]:
        cut = ((guard.repair(copy.words, record), copy) for copy in copies)
        kept = (tuple(words) for words, copy in cut if len(words) > LEAST_REPAIRED * len(copy.words))
        return [list(words) for words in dict.fromkeys(kept) if not guard.fault(words, record)]

    records = [case.subject.record for case in cases]
    return list(map(sound, write_freely(writer, briefs, n, copy_only(writer, guard, records)), records))


def _logged(order: Order, product: Product, outcome: list[Copy] | str) -> list[dict[str, Any]]:
    if isinstance(outcome, str):
        return [logged_row(product, outcome)]
    rows = [logged_row(product, copy) for copy in outcome]
    for row in rows:
        row["copy"] = order.request.set_in_template(row["copy"], product["title"], product["brand"])
        if not order.request.raw and (phrase := order.law.breach(normalize(row["copy"]))):
            return [logged_row(product, f"the template brings in {phrase}, which is on the forbidden list")]
    return rows
