"""The reverse look-up: the tags whose shelves a product may stand on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa

from recall.curation.curation import REJECTED, CuratedTag
from recall.curation.curator import Curator
from recall.search.matches import MATCHED, PINNED
from recall.search.ranking import CUT_OFF, Ranking
from recall.search.reasons import because
from recall.search.recaller import Request
from recall.shelves.shelves import FIRST_ASKED, first_round
from warehouse.blas import one_blas_thread
from warehouse.errors import InputError
from warehouse.progress import progress

STILL_FITTING = 0.2  # of the products that a round asks for, for there to be another
TAGGED = pa.schema({"tag": pa.string(), "row": pa.int64(), "score": pa.float32()})
NEAREST_TAGS = 150  # mined tags that are scored in full, besides those that the list's length calls for


@dataclass(frozen=True)
class Fit:
    id: str
    title: str
    tag: str
    score: float
    because: list[str]
    status: str


@one_blas_thread()
def find_tags(curator: Curator, product: str, top: int) -> list[Fit]:
    """Return the tags that the product is pinned to, then those that it fits, best first. None is rejected."""
    if top < 1:
        raise InputError(f"Cannot show {top} tags. Give --top 1 or more.")
    row = curator.row(product)
    rows, listing = np.array([row]), curator.index.listing(row)
    if not curator.index.on_sale[row]:
        return []
    fits = []
    for tag in _candidates(curator, row, NEAREST_TAGS + top):
        request = curator.request(tag.name)
        score, is_pinned = float(request.ranker.score(rows)[0]), row in request.pins
        if is_pinned or (
            score >= CUT_OFF and request.ranker.within_price(request.allows())[row] and not curator.is_banned(tag, row)
        ):
            reasons = because(request.ranker, rows, [listing["title"]])[0]
            status = PINNED if is_pinned else MATCHED
            fits.append(Fit(listing["id"], listing["title"], tag.name, round(score, 4), reasons, status))
    fits.sort(key=lambda fit: (fit.status != PINNED, -fit.score))
    shelved = (fit for fit in fits if fit.status == PINNED or fit.score >= _least_score(curator.request(fit.tag)))
    return list(islice(shelved, top))


def _candidates(curator: Curator, row: int, count: int) -> Iterable[CuratedTag]:
    mined = curator.recaller.reader.tags
    nearest = np.argsort(-(mined.matrix @ curator.recaller.example(row).vector), kind="stable")[:count]
    tags = [*curator.curation.tags(), *(curator.curation.find(mined.words[at]) for at in nearest)]
    return (tag for tag in dict.fromkeys(tags) if tag.status != REJECTED)


def _least_score(request: Request) -> float:
    return first_round(request.ranker, request.allows())[1]


@one_blas_thread()
def tag_products(curator: Curator, names: Sequence[str]) -> pa.Table:
    """Return each tag with the row and score of every product that fits it or is pinned, variants included."""
    tables = [TAGGED.empty_table()]
    with progress("Tagging products", len(names), "tags") as bar:
        for name in names:
            fits = _all_fits(curator.request(name))
            tables.append(pa.table([pa.repeat(name, len(fits)), fits.rows, fits.scores], TAGGED.names).cast(TAGGED))
            bar.update()
    return pa.concat_tables(tables)


def _all_fits(request: Request) -> Ranking:
    """Search for more and more of the other products, until few of those that come up fit."""
    ranker, allowed, asked = request.ranker, request.allows().copy(), FIRST_ASKED
    fresh, least = first_round(ranker, allowed)
    pins = np.array(list(request.pins), np.int64)
    found = Ranking(pins, ranker.score(pins))
    while True:
        fits = fresh[(fresh.scores >= least) & ~np.isin(fresh.rows, pins)]
        found, allowed[fresh.rows] = found.joined(fits), False
        if len(fits) < asked * STILL_FITTING:
            return found
        asked *= 2
        fresh = ranker.search(asked, allowed)
