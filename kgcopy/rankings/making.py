"""Making a snapshot's lists, before any curation."""

import unicodedata
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa

from kgcopy.guard.law import Law
from kgcopy.rankings.best_sellers import best_sellers
from kgcopy.rankings.reasons import Reason, Reasons
from kgcopy.rankings.request import STORED_LENGTH
from kgcopy.rankings.stored import LISTS, PLACES
from kgcopy.rankings.submarkets import SubMarket, find_submarkets
from kgcopy.runtime.snapshot import Current
from knowledge.linking.entity_file import open_reader
from knowledge.linking.titles import load_readings
from knowledge.text.normalizing import spelling
from recall.index.index import Index
from warehouse.store.stages import save_tables


def save_lists(folder: Path, current: Current, law: Law, least: int) -> None:
    stages, index = current.stages, current.recaller.index
    products = best_sellers(index)
    readings, reader = load_readings(stages["titles"]), open_reader(stages["knowledge"])
    markets, reasons = find_submarkets(current.recaller, readings, reader, products, law, least)
    named: dict[str, tuple[str, SubMarket]] = {}
    for market in markets:
        if not law.breach(title := "".join([*market.keywords, market.product_type])):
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
    for market in markets:
        reasons[market.members] = Reason.OUTRANKED
    for market in markets:
        reasons[market.best.rows] = Reason.NONE
    return reasons


def _as_sellers_spell(title: str, market: SubMarket, index: Index) -> str:
    """The reader's words are in lower case, and T恤 is not."""
    for word in (*market.keywords, market.product_type):
        if word != word.upper():
            sellers = index.titles(market.best.rows[:STORED_LENGTH])
            title = title.replace(word, mode(unicodedata.normalize("NFKC", spelling(word, it)) for it in sellers))
    return title


def _about(market: SubMarket) -> dict:
    return {"product_type": market.product_type, "keywords": market.keywords, "size": len(market.members)}


def _places(index: Index, number: int, title: str, market: SubMarket) -> list[dict]:
    shown = market.best[:STORED_LENGTH]
    products = index.products.select(["id", "title"]).take(shown.rows).to_pylist()
    about = {"list": title, "list_rank": number, **_about(market)}
    return [
        about | product | {"rank": rank, "score": round(score, 4)}
        for rank, (product, score) in enumerate(zip(products, shown.scores.tolist(), strict=True), 1)
    ]
