"""The reverse look-up: the tags whose shelves a product may stand on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa

from recall.curation.curation import REJECTED, CuratedTag
from recall.curation.curator import Curator
from recall.index.index import Index
from recall.search.matches import MATCHED, PINNED
from recall.search.negation import heeding_negation
from recall.search.ranking import CUT_OFF, Ranking
from recall.search.reasons import because
from recall.search.recaller import Request
from recall.shelves.shelves import least_score
from warehouse.errors import InputError
from warehouse.progress import progress

FIRST_ASKED = 1000  # candidates for a tag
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


def find_tags(curator: Curator, product: str, top: int) -> list[Fit]:
    """Return the tags that the product is pinned to, then those that it fits, best first. None is rejected."""
    if top < 1:
        raise InputError(f"Cannot show {top} tags. Give --top 1 or more.")
    row = curator.row(product)
    rows, listing = np.array([row]), curator.index.products.slice(row, 1).to_pylist()[0]
    if not curator.index.on_sale[row]:
        return []
    fits = []
    for tag in _candidates(curator, row, NEAREST_TAGS + top):
        request = curator.request(tag.name)
        score, is_pinned = float(request.ranker.score(rows)[0]), row in request.pins
        if is_pinned or (score >= CUT_OFF and request.allows(row) and not curator.is_banned(tag, row)):
            reasons = because(request.ranker, rows, [listing["title"]])[0]
            status = PINNED if is_pinned else MATCHED
            fits.append(Fit(listing["id"], listing["title"], tag.name, round(score, 4), reasons, status))
    fits.sort(key=lambda fit: (fit.status != PINNED, -fit.score))
    return list(islice((fit for fit in fits if fit.status == PINNED or _is_near_the_best(curator, fit, row)), top))


def _candidates(curator: Curator, row: int, count: int) -> Iterable[CuratedTag]:
    mined = curator.recaller.reader.tags
    nearest = np.argsort(-(mined.matrix @ curator.vector(row)), kind="stable")[:count]
    tags = [*curator.curation.tags(), *(curator.curation.find(mined.words[at]) for at in nearest)]
    return (tag for tag in dict.fromkeys(tags) if tag.status != REJECTED)


def _is_near_the_best(curator: Curator, fit: Fit, row: int) -> bool:
    request = curator.request(fit.tag)
    allowed = heeding_negation(request.ranker, request.allows())
    return bool(allowed[row]) and fit.score >= least_score(curator.index, request.ranker, allowed)


def tag_products(curator: Curator, names: Sequence[str]) -> pa.Table:
    """Return each tag with the row and score of every product that fits it or is pinned, variants included."""
    tables = [TAGGED.empty_table()]
    with progress("Tagging products", len(names), "tags") as bar:
        for name in names:
            fits = _all_fits(curator.index, curator.request(name))
            tables.append(pa.table([pa.repeat(name, len(fits)), fits.rows, fits.scores], TAGGED.names).cast(TAGGED))
            bar.update()
    return pa.concat_tables(tables)


def _all_fits(index: Index, request: Request) -> Ranking:
    """Ask for more and more candidates, until some of them no longer fit."""
    ranker, count = request.ranker, FIRST_ASKED
    allowed = heeding_negation(ranker, request.allows())
    least = least_score(index, ranker, allowed)
    while np.count_nonzero((ranking := ranker.rank(count, allowed)).scores >= least) == count:
        count *= 4
    pins = np.array(list(request.pins), np.int64)
    ranking = ranking[(ranking.scores >= least) & ~np.isin(ranking.rows, pins)]
    return (
        Ranking(np.append(pins, ranking.rows), np.append(ranker.score(pins), ranking.scores)) if len(pins) else ranking
    )
