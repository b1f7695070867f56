"""From pages to the rows of the run log: a title and a body for each ad, a page's likeliest to be clicked first."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from kgcopy.ads.composing import compose
from kgcopy.ads.config import TITLE_KIND
from kgcopy.ads.kit import CLICKS_STAGE, Kit
from kgcopy.ads.limits import BODY_UNITS, TITLE_UNITS
from kgcopy.ads.pages import page_body
from kgcopy.ads.runs import AdTask
from kgcopy.guard.guard import Guard
from kgcopy.guard.law import Law
from kgcopy.phrasing.product import Product, read_products
from kgcopy.phrasing.refusals import refusal, unusable_title
from kgcopy.runtime.reading import workspace_reader
from kgcopy.runtime.records import Records
from kgcopy.writer.spelling import is_chinese
from warehouse.store.runs import COPIES

if TYPE_CHECKING:
    from kgcopy.ads.clicks import ClickModel
    from kgcopy.ads.network import AdWriter

CANDIDATES = 4  # of each part, at least, for a click model to choose among
NO_TITLE = "no name for the goods fits the limit and passes the guard"
NO_BODY = "nothing on the page fits the limit and passes the guard"

Row = dict[str, Any]
Part = list[Row] | str  # the alternatives for a title or a body, or why there are none


def write_records(task: AdTask, records: Records) -> pa.Table:
    records = records | {"details": list(map(page_body, records["details"]))}
    guard = Guard(task.law, workspace_reader(task.workspace, task.stages))
    writer = _open(task.kit, task.law, task.device) if task.kit else None
    rows = writer.reader.read(records) if writer else pa.table(records).to_pylist()
    products = read_products(rows, guard.reader)
    refusals = [_refusal(product, task.controls.raw) for product in products]
    taken = [place for place, refused in enumerate(refusals) if not refused]
    if writer:
        written = _written(writer, [rows[place] for place in taken], task)
    else:
        written = (_composed(rows[place], products[place], guard, task) for place in taken)
    model = None
    if CLICKS_STAGE in task.stages:
        from kgcopy.ads.clicks import ClickModel

        model = ClickModel.load(task.stages[CLICKS_STAGE])
    logged: list[Row] = []
    for row, refused in zip(rows, refusals, strict=True):
        if refused:
            logged += [row | {"reason": refused}] * 2
        else:
            titles, bodies = next(written)
            logged += _paired(_as_rows(row, titles, "title"), _as_rows(row, bodies, "body"), task.controls.n, model)
    return pa.Table.from_pylist([{"words": [], "attention": [], **row} for row in logged], COPIES)


@lru_cache(2)
def _open(kit: Kit, law: Law, device: str) -> AdWriter:
    from kgcopy.ads.network import AdWriter

    return AdWriter(kit, law, device)


def _refusal(product: Product, raw: bool) -> str | None:
    """Only a Chinese title shows what its goods are."""
    title = product.record.title
    return refusal(product) if is_chinese(title) and not raw else unusable_title(title)


def _composed(row: Row, product: Product, guard: Guard, task: AdTask) -> tuple[Part, Part]:
    controls, passes = task.controls, guard.verdicts(product.evidence)
    most = max(controls.n, CANDIDATES * (CLICKS_STAGE in task.stages))
    limits = controls.title_limit or TITLE_UNITS, controls.body_limit or BODY_UNITS
    titles, bodies = compose(product, passes, *limits, most)
    return [row | {"copy": it} for it in titles] or NO_TITLE, [row | {"copy": it} for it in bodies] or NO_BODY


def _written(writer: AdWriter, rows: list[Row], task: AdTask) -> Iterator[tuple[Part, Part]]:
    controls = task.controls
    titles = writer.write(rows, TITLE_KIND, controls.n, controls.title_limit, controls.raw)
    return zip(titles, writer.write(rows, None, controls.n, controls.body_limit, controls.raw), strict=True)


def _as_rows(row: Row, part: Part, name: str) -> list[Row]:
    return [row | {"reason": f"no ad {name}: {part}"}] if isinstance(part, str) else part


def _paired(titles: list[Row], bodies: list[Row], n: int, model: ClickModel | None) -> Iterator[Row]:
    """Pair the best with the best. The part with fewer alternatives repeats them."""
    scored = []
    for part in (titles, bodies):
        scores = model.score([row.get("copy") or "" for row in part]).tolist() if model else [0] * len(part)
        scored.append(sorted(zip(scores, part, strict=True), key=lambda each: -each[0]))
    ads = islice(zip(cycle(scored[0]), cycle(scored[1])), min(max(len(titles), len(bodies)), n))
    for (one, title), (other, body) in sorted(ads, key=lambda ad: -ad[0][0] - ad[1][0]):
        is_written = title.get("copy") or body.get("copy")
        rate = round(float(model.rate(one + other)), 6) if model and is_written else None
        yield from (title | {"score": rate}, body | {"score": rate})
