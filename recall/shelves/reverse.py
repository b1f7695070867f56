"""The reverse look-up: the tags whose shelves a product may stand on."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from recall.curation.curation import REJECTED, CuratedTag
from recall.curation.curator import Curator
from recall.search.matches import MATCHED, PINNED
from recall.search.negation import heeding_negation
from recall.search.ranking import CUT_OFF
from recall.search.reasons import because
from recall.shelves.shelves import least_score
from warehouse.errors import InputError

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
