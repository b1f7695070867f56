"""Making a snapshot's lists, before any curation."""

import unicodedata
from operator import attrgetter
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa

from kgcopy.guard.law import Law
from kgcopy.rankings.best_sellers import best_sellers
from kgcopy.rankings.naming import Namer, Topic
from kgcopy.rankings.reasons import Reason, Reasons
from kgcopy.rankings.request import STORED_LENGTH
from kgcopy.rankings.stored import LISTS, PLACES
from kgcopy.rankings.submarkets import SubMarket, find_submarkets
from kgcopy.runtime.snapshot import Current
from kgcopy.runtime.workers import in_warm_worker
from knowledge.linking.titles import LinkedTitles
from knowledge.text.normalizing import spelling
from recall.index.index import Index
from warehouse.progress import progress
from warehouse.store.stages import save_tables

PART = 128  # titles written at once; other requests get the worker in between


def save_lists(folder: Path, current: Current, law: Law, least: int) -> None:
    stages, index = current.stages, current.recaller.index
    products = best_sellers(index)
    markets, reasons = find_submarkets(current.recaller, LinkedTitles.load(stages["titles"]), products, law, least)
    namer = Namer(law, stages["writer"], stages["clauses"], stages["encoder"], stages["lexicon"])
    named: dict[str, tuple[str, SubMarket]] = {}
    for title, market in zip(_titles(namer, markets), markets, strict=True):
        # A title that has lost a keyword would promise a wider list than it heads.
        if title and all(word in title for word in market.keywords):
            # 蓝牙耳机 is both a type and a kind of 耳机.
            named.setdefault("".join(sorted(title)), (_as_sellers_spell(title, market, index), market))
    lists = [
        {"title": title, **_about(market), "rows": market.best.rows, "scores": market.best.scores}
        for title, market in named.values()
    ]
    places = [place for at, listed in enumerate(named.values(), 1) for place in _places(index, at, *listed)]
    reasons = _final_reasons(reasons, [market for _, market in named.values()])
    save_tables(
        folder,
        lists=pa.Table.from_pylist(lists, LISTS),
        rankings=pa.Table.from_pylist(places, PLACES),
        products=pa.table({"row": products, "reason": reasons[products]}),
    )


def _final_reasons(of_types: Reasons, markets: list[SubMarket]) -> Reasons:
    """A product of a sure type has the reason of the farthest that it got towards any list."""
    reasons = np.where(of_types == Reason.NONE, np.int8(Reason.NO_KEYWORD), of_types)
    steps = {"members": Reason.POOR_FIT, "fitting": Reason.OUTRANKED, "best.rows": Reason.NONE}
    for reached, reason in steps.items():
        for rows in map(attrgetter(reached), markets):
            reasons[rows] = reason
    return reasons


def _titles(namer: Namer, markets: list[SubMarket]) -> list[str | None]:
    topics = [Topic(market.keywords, market.product_type, market.domain) for market in markets]
    titles: list[str | None] = []
    with progress("Writing titles", len(topics), "lists") as bar:
        for first in range(0, len(topics), PART):
            titles += in_warm_worker(namer.titles, topics[first : first + PART])
            bar.update(len(titles) - first)
    return titles


def _as_sellers_spell(title: str, market: SubMarket, index: Index) -> str:
    """The writer's words are in lower case, and T恤 is not."""
    for word in (*market.keywords, market.product_type):
        if word != word.upper():
            sellers = index.products["title"].take(market.best.rows[:STORED_LENGTH]).to_pylist()
            title = title.replace(word, mode(unicodedata.normalize("NFKC", spelling(word, it)) for it in sellers))
    return title


def _about(market: SubMarket) -> dict:
    return {"product_type": market.product_type, "keywords": market.keywords, "size": len(market.fitting)}


def _places(index: Index, number: int, title: str, market: SubMarket) -> list[dict]:
    shown = market.best[:STORED_LENGTH]
    products = index.products.select(["id", "title"]).take(shown.rows).to_pylist()
    about = {"list": title, "list_rank": number, **_about(market)}
    return [
        about | product | {"rank": rank, "score": round(score, 4)}
        for rank, (product, score) in enumerate(zip(products, shown.scores.tolist(), strict=True), 1)
    ]
