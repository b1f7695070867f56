"""What a storefront may see: the last publications, less whatever must not be shown any more."""

from dataclasses import dataclass
from datetime import date

from kgcopy.market.editions import Edition, Row
from kgcopy.market.publication import HIGHLIGHT_COLUMNS, web_address
from kgcopy.market.view import View
from recall.curation.curation import APPROVED
from recall.curation.decisions import Decision

UPCOMING, RUNNING, OVER = "upcoming", "running", "over"


@dataclass(frozen=True)
class CampaignState:
    name: str
    tags: list[str]
    starts: str | None
    ends: str | None
    state: str
    published: str | None  # when it last was


@dataclass(frozen=True)
class PublishedShelf:
    campaign: str | None
    tag: str
    published: str | None
    products: list[Row]


def state_of(campaign: Decision) -> str:
    """Days are those of the machine's own time zone."""
    today = date.today().isoformat()
    return UPCOMING if today < (campaign.starts or today) else OVER if today > (campaign.ends or today) else RUNNING


def published_shelves(view: View, campaign: Decision | None, edition: Edition) -> list[PublishedShelf]:
    """Nothing is added until the next publication, but what is off sale, banned or rejected goes at once."""
    curator, shelves = view.curator, []
    for name, listed in edition.shelves.items():
        tag, products = view.curation.find(name), list[Row]()
        if not (tag.name in view.campaign_tags(campaign) if campaign else tag.status == APPROVED):
            continue
        for was in listed:
            row = curator.bans.listings.row(was["id"], was["title"], was["type"])
            if row is not None and not curator.problem(tag, row):
                now = curator.index.listing(row)
                shown = {"rank": len(products) + 1} | {column: now[column] for column in ("id", "title", "price")}
                shown |= {"link": web_address(now["url"]), "image": web_address(now["image"])}
                products.append(shown | {column: was[column] for column in HIGHLIGHT_COLUMNS[:2] if column in was})
        if products:
            shelves.append(PublishedShelf(campaign.campaign if campaign else None, tag.name, edition.date, products))
    return shelves
