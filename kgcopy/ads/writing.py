"""What a worker does with its part of a request for ads. The writer stays loaded between parts."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgcopy.ads.clicks import ClickModel
from kgcopy.ads.composing import AdWriter
from kgcopy.ads.config import TITLE_KIND
from kgcopy.ads.kit import Kit
from kgcopy.ads.opening import OPENING_FILE
from kgcopy.ads.pages import page_body
from kgcopy.ads.request import AdControls
from kgcopy.guard.law import Law
from kgcopy.phrasing.points import Product
from kgcopy.phrasing.refusals import refusal, unusable_title
from kgcopy.runtime.records import Records
from kgcopy.writer.logged import logged_row
from kgcopy.writer.reading import TitleReader
from kgcopy.writer.text_writer import TextWriter
from kgcopy.writer.writer import Writer
from knowledge.products.reader import read_product
from knowledge.products.record import Record
from knowledge.text.segmenter import open_segmenter
from warehouse.store.runs import COPIES

Row = dict[str, Any]

PARTS = {TITLE_KIND: "title", None: "body"}
AT_ONCE = 64


def write_records(
    kit: Kit, law: Law, clicks: Path | None, request: AdControls, device: str, records: Records
) -> pa.Table:
    """Return the rows of the run log: a title and a body for each ad, a page's likeliest to be clicked first."""
    writer, reader = _open(kit, law, device)
    products = reader.read(records | {"details": list(map(page_body, records["details"]))})
    refusals = [
        unusable_title(product["title"]) or (None if request.raw else _refusal(product)) for product in products
    ]
    taken = [product for product, refused in zip(products, refusals, strict=True) if not refused]
    written = zip(*(_write(writer, taken, kind, request) for kind in PARTS), strict=True)
    pages = [
        [(logged_row(product, refused), logged_row(product, refused))] if refused else _paired(*next(written))
        for product, refused in zip(products, refusals, strict=True)
    ]
    if clicks:
        _predict([ad for ads in pages for ad in ads], ClickModel.load(clicks))
    ranked = (ad for ads in pages for ad in sorted(ads, key=lambda ad: -(ad[0].get("score") or 0)))
    return pa.Table.from_pylist([row for ad in ranked for row in ad], COPIES)


@lru_cache(2)
def _open(kit: Kit, law: Law, device: str) -> tuple[AdWriter, TitleReader]:
    texts = TextWriter(Writer.load(kit.writer, device), open_segmenter(kit.lexicon))
    writer = AdWriter.of(texts, kit.pairs(), kit.guard(law), (kit.writer / OPENING_FILE).exists())
    return writer, TitleReader(kit.knowledge, texts.segmenter)


def _refusal(product: Row) -> str | None:
    record = Record.of(product)
    return refusal(Product(record, read_product(record)))


def _write(writer: AdWriter, products: list[Row], kind: str | None, request: AdControls) -> Iterator[list[Row]]:
    """Yield each product's alternatives for one part of its ad, or one row with the reason why there are none."""
    if kind not in writer.guard.parts:
        yield from ([logged_row(product, f"the writer's pairs had no ad {PARTS[kind]}")] for product in products)
        return
    for first in range(0, len(products), AT_ONCE):
        some = products[first : first + AT_ONCE]
        pages = [writer.page(product, kind, request.raw) for product in some]
        outcomes = (writer.write_raw if request.raw else writer.write)(pages, request.n)
        for product, page, outcome in zip(some, pages, outcomes, strict=True):
            seen = product | {"title_words": page.brief.title}
            if isinstance(outcome, str):
                yield [logged_row(seen, f"no ad {PARTS[kind]} passes the guard: {outcome}")]
            else:
                yield [logged_row(seen | {"copy": writer.spell(copy.words, product)}, copy) for copy in outcome]


def _paired(titles: list[Row], bodies: list[Row]) -> list[tuple[Row, Row]]:
    """The part with fewer alternatives repeats them."""
    ads = islice(zip(cycle(titles), cycle(bodies)), max(len(titles), len(bodies)))
    return [(title | {"score": None}, body | {"score": None}) for title, body in ads]


def _predict(ads: list[tuple[Row, Row]], model: ClickModel) -> None:
    if written := [ad for ad in ads if any(row["copy"] for row in ad)]:
        titles, bodies = (model.score([row["copy"] or "" for row in rows]) for rows in zip(*written, strict=True))
        for (title, body), rate in zip(written, model.rate(titles + bodies).round(6).tolist(), strict=True):
            title["score"] = body["score"] = rate
