"""What the market's files hold."""

from dataclasses import asdict
from typing import Any

import pyarrow as pa

from kgcopy.market.changes import Change
from kgcopy.market.publication import Publication, product_row, records_table
from kgcopy.market.stocking import Gap, MarketShelf, Overlap
from kgcopy.market.weekly import TagMarket
from recall.curation.curation import APPROVED
from recall.curation.curator import Notice


def market_rows(market: TagMarket) -> list[dict[str, Any]]:
    """Return one row for each product on each shelf."""
    return [row for shelf in market.shelves for row in _rows(market, shelf)]


def market_publication(market: TagMarket, own_columns: pa.Table) -> Publication:
    shelves = [
        {name: getattr(shelf, name) for name in ("tag", "status", "theme", "rising", "examples")}
        | {"products": _rows(market, shelf)}
        for shelf in market.shelves
    ]
    notes = {name: list(map(asdict, getattr(market, name))) for name in ("changes", "gaps", "overlaps", "notices")}
    sheets = {
        "shelves": pa.Table.from_pylist(market_rows(market)),
        "changes": records_table(market.changes, Change),
        "sourcing gaps": records_table(market.gaps, Gap),
        "overlaps": records_table(market.overlaps, Overlap),
        "notices": records_table(market.notices, Notice),
    }
    document = {"snapshot": market.snapshot, "since": market.since, "shelves": shelves, **notes}
    document |= {name: getattr(market.campaign, name, None) for name in ("campaign", "starts", "ends")}
    return Publication(document, sheets, "market/page.html", own_columns)


def _rows(market: TagMarket, shelf: MarketShelf) -> list[dict[str, Any]]:
    unapproved = {} if shelf.status == APPROVED else {"status": shelf.status}
    return [{"tag": match.tag} | product_row(match, market.highlights, **unapproved) for match in shelf.matches]
