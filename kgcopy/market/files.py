"""What the market's files hold."""

from dataclasses import asdict
from typing import Any

from kgcopy.market.changes import Change
from kgcopy.market.publication import Publication, product_row, records_table, rows_table
from kgcopy.market.stocking import Gap, MarketShelf, Overlap
from kgcopy.market.weekly import TagMarket
from recall.curation.curation import APPROVED
from recall.curation.curator import Notice

COLUMNS = ["tag", "rank", "id", "title", "price", "link", "reason", "status"]


def market_rows(market: TagMarket) -> list[dict[str, Any]]:
    """Return one row for each product on each shelf."""
    return [row for shelf in market.shelves for row in _rows(market, shelf)]


def market_publication(market: TagMarket) -> Publication:
    shelves = [
        {name: getattr(shelf, name) for name in ("tag", "status", "theme", "rising", "examples")}
        | {"products": _rows(market, shelf)}
        for shelf in market.shelves
    ]
    notes = {name: list(map(asdict, getattr(market, name))) for name in ("changes", "gaps", "overlaps", "notices")}
    sheets = {
        "shelves": rows_table([row for shelf in shelves for row in shelf["products"]], COLUMNS),
        "changes": records_table(market.changes, Change),
        "sourcing gaps": records_table(market.gaps, Gap),
        "overlaps": records_table(market.overlaps, Overlap),
        "notices": records_table(market.notices, Notice),
    }
    document = {"snapshot": market.snapshot, "since": market.since, "shelves": shelves, **notes}
    return Publication(document, sheets, "market/page.html")


def _rows(market: TagMarket, shelf: MarketShelf) -> list[dict[str, Any]]:
    unapproved = {} if shelf.status == APPROVED else {"status": shelf.status}
    return [{"tag": match.tag} | product_row(match, market.highlights, **unapproved) for match in shelf.matches]
