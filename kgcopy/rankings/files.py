"""What the lists' files hold."""

from dataclasses import asdict
from typing import Any

import pyarrow as pa

from kgcopy.market.publication import Publication, product_row, records_table
from kgcopy.rankings.lists import Heading, LeftOut, RankingList, Rankings
from recall.curation.curator import Notice
from recall.curation.wording import RefusalError


def ranking_rows(rankings: Rankings) -> list[dict[str, Any]]:
    """Return one row for each product on each list."""
    return [row for ranked in rankings for row in _rows(rankings, ranked)]


def rankings_publication(rankings: Rankings) -> Publication:
    if not rankings:
        raise RefusalError("no_lists")
    lists = [
        {name: value for name, value in vars(ranked).items() if name != "matches"}
        | {"products": _rows(rankings, ranked)}
        for ranked in rankings
    ]
    document = {"snapshot": rankings.snapshot, "lists": lists, "notices": list(map(asdict, rankings.notices))}
    document["left_out"] = list(map(asdict, rankings.left_out))
    sheets = {
        "rankings": pa.Table.from_pylist(ranking_rows(rankings)),
        "lists": records_table(rankings.lists, Heading),
        "notices": records_table(rankings.notices, Notice),
        "left_out": records_table(rankings.left_out, LeftOut),
    }
    return Publication(document, sheets, "rankings/page.html")


def _rows(rankings: Rankings, ranked: RankingList) -> list[dict[str, Any]]:
    return [
        {"list": ranked.title} | product_row(match, rankings.highlights, sales=match.sales, score=match.score)
        for match in ranked.matches
    ]
