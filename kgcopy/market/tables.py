"""The curated shelves and every product's tags, as tables for SQL and for a search engine."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.market.publication import web_address
from kgcopy.market.storefront import RUNNING, state_of
from kgcopy.market.view import View
from kgcopy.runtime.snapshot import Current
from recall.curation.curation import APPROVED, PENDING, REJECTED
from recall.shelves.reverse import tag_products
from warehouse.store.stages import load_table, save_tables

STORED_SHELF = 50  # products
STAGE = "product_tags"


def curated_shelves(view: View) -> list[dict[str, object]]:
    """Return a row for each product on the shelves of the approved tags and of campaigns."""
    campaigns = {it.campaign: view.campaign_tags(it) for it in view.curation.campaigns.values()}
    return [
        {
            "tag": tag,
            "approved": view.curation.find(tag).status == APPROVED,
            "campaigns": [name for name, tags in campaigns.items() if tag in tags],
            **{name: getattr(match, name) for name in ("rank", "id", "title", "price", "score", "because", "status")},
            "url": web_address(match.url),
            "image": web_address(match.image),
        }
        for tag in sorted(view.offered)
        for match in view.shelf(tag, STORED_SHELF)
    ]


def product_tags(view: View) -> pa.Table:
    """Return each product on sale with each tag that it fits, unless the tag is rejected.

    The mined tags are matched once for a snapshot. Only those whose shelves decisions shape are matched at each call.
    """
    curator, mined = view.curator, {tag.tag for tag in view.current.tags}
    tags = [view.curation.find(it.tag) for it in view.tags if it.status != REJECTED]
    plain = {it.name for it in tags if not it.shaping and len(it.names) == 1 and it.name in mined}
    stored = load_table(_matched(view.current), STAGE)
    stored = stored.filter(pc.is_in(stored["tag"], pa.array(plain, pa.string())))
    if view.curation.bans:
        rows, places = np.unique(stored["row"].to_numpy(), return_inverse=True)
        stored = stored.filter(curator.read_bans(view.curation.bans).spares(rows)[places])
    shaped = tag_products(curator, [it.name for it in tags if it.name not in plain])
    fits = pa.concat_tables([stored, shaped.cast(stored.schema)])
    shown = view.approved_with(it for it in view.curation.campaigns.values() if state_of(it) == RUNNING)
    status = pc.if_else(pc.is_in(fits["tag"], pa.array(shown, pa.string())), APPROVED, PENDING)
    ids = curator.index.products["id"].take(fits["row"])
    return pa.table({"id": ids, "tag": fits["tag"], "score": fits["score"], "status": status})


def _matched(current: Current) -> Path:
    """Return the stage that is made when first asked for, so that no refresh waits for it."""

    def match(folder: Path) -> None:
        save_tables(folder, **{STAGE: tag_products(current.bare_curator, [tag.tag for tag in current.tags])})

    return current.make_on_demand(STAGE, match, *(current.stages[name] for name in ("index", "tags", "tag_vectors")))
