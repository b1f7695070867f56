"""The wider ban that would take a product's kin off a shelf along with it."""

from dataclasses import dataclass

import numpy as np

from knowledge.linking.names import name_key
from knowledge.vectors.word_vectors import unit
from recall.curation.curator import Curator
from recall.curation.decisions import Decision

DEPTH = 100  # products of the shelf that are looked at
KINSHIP = 0.35  # the cosine of kin, once what the whole shelf shares is taken out
LEAST_PRECISION = 0.7  # of what a word would take off the shelf, this much must be kin
VAGUE = 0.5  # what a word is worth that names no goods, such as 组合
MOST_OFFERS, TITLES_SHOWN = 3, 3


@dataclass(frozen=True)
class Offer:
    by: str  # word or type
    value: str
    products: int  # the others on the shelf that it would take
    titles: list[str]


def offer_bans(curator: Curator, name: str, rows: list[int]) -> list[Offer]:
    """Return the words and types of these unwanted products that cover most of their kin on the shelf, best first.

    None covers a product that the operator has pinned, liked or given as an example, or is part of the tag itself.
    """
    index, tag = curator.index, curator.curation.find(name)
    shelved = np.array([row for row in map(curator.row, curator.recall(name, DEPTH).ids) if row not in rows], np.int64)
    if not len(shelved):
        return []
    is_kin, titles = _kin(curator, shelved, np.array(rows)), index.titles(shelved)
    wanted = [row for row in map(curator.row_of, [*tag.pins, *tag.examples, *tag.judged_as("like")]) if row is not None]
    goods = {it for it in index.products["product_type"].take(np.append(shelved, rows)).to_pylist() if it}
    offers: dict[bytes, tuple[float, Offer]] = {}  # of those that take the same products, the first stays
    for by, value in _candidates(curator, rows):
        is_named = ~curator.read_bans([Decision(action="ban", **{by: value})]).unnamed  # type: ignore[arg-type]
        taken = is_named[shelved]
        if not taken.any() or is_named[wanted].any() or any(name_key(value) in name_key(it) for it in tag.names):
            continue
        if (precision := is_kin[taken].mean()) >= LEAST_PRECISION:
            shown = [titles[at] for at in np.flatnonzero(taken)[:TITLES_SHOWN]]
            worth = precision**2 * taken.sum() * is_named[rows].mean() * (1 if value in goods else VAGUE)
            offers.setdefault(taken.tobytes(), (worth, Offer(by, value, int(taken.sum()), shown)))
    return [offer for _, offer in sorted(offers.values(), key=lambda it: -it[0])[:MOST_OFFERS]]


def _kin(curator: Curator, shelved: np.ndarray, rows: np.ndarray) -> np.ndarray:
    index = curator.index
    vectors = index.neighbours.vectors(np.append(shelved, rows))
    vectors = unit(vectors - vectors.mean(axis=0))
    cosines = vectors[: len(shelved)] @ vectors[len(shelved) :].T  # (shelved, unwanted)
    types = index.types[rows]
    return (cosines.max(axis=1) >= KINSHIP) | np.isin(index.types[shelved], types[types >= 0])


def _candidates(curator: Curator, rows: list[int]) -> list[tuple[str, str]]:
    listings = curator.index.products.take(rows).to_pylist()
    types = [curator.retyped.get(row, it["product_type"]) for row, it in zip(rows, listings, strict=True)]
    words = [word for it in listings for word in curator.recaller.reader.segmenter.cut(it["title"])]
    named = [("type", it) for it in types if it] + [("word", it) for it in words if len(it) > 1 and it.isalpha()]
    return list(dict.fromkeys(named))
