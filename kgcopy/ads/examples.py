"""Landing pages with the ads that people wrote for them, as texts for a writer to learn."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.ads.config import TITLE_KIND
from kgcopy.ads.pages import page_body
from tagging.cleaning import clean_copy
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions
from warehouse.reading.pairs import pair_fields
from warehouse.reading.product_rows import catalog_fields
from warehouse.reading.table import read_table

logger = logging.getLogger(__name__)

PAGE_BODIES = ["正文", "内容", "content"]  # in a file of ads these headers are the page's, though elsewhere the copy's
COLUMNS = ["title", "details", "short_title", "copy"]
ENOUGH_PAGES, FEW_ADS = 5_000, 300
TEXTS = pa.schema([(name, pa.string()) for name in ("heading", "text", "target", "kind")])

_BANNER = re.compile(r"【([^【】]*)】")


def read_examples(paths: Sequence[Path], options: ReadOptions) -> pa.Table:
    """Read files of pairs, in which a row needs an ad's title or its body but not both."""
    pairs, pages = pair_fields(), catalog_fields().names
    names = {
        "title": [*pairs.names["title"], *pages["title"]],
        "short_title": pairs.names["short_title"],
        "copy": [name for name in pairs.names["copy"] if name not in PAGE_BODIES],
        "details": [*pages["details"], *PAGE_BODIES],
    }
    return read_table(paths, replace(pairs, required=("title",), names=names, lists=()), options).rows.select(COLUMNS)


def ad_texts(pairs: pa.Table) -> pa.Table:
    """Return `TEXTS`: a row for each ad title and each ad body, without their promotions.

    Pairs with neither `details` nor a `short_title` are no ads. They only make up the numbers.
    """
    pairs = pairs.filter(pc.field("copy").is_valid() | pc.field("short_title").is_valid())
    is_ad = pc.or_(pairs["details"].is_valid(), pairs["short_title"].is_valid()).to_numpy(zero_copy_only=False)
    others = np.random.default_rng(0).permutation(np.flatnonzero(~is_ad))[: max(ENOUGH_PAGES - is_ad.sum(), 0)]
    pages = pairs.take(np.union1d(np.flatnonzero(is_ad), others)).select(COLUMNS).to_pylist()
    rows = dict.fromkeys(
        (page["title"], page_body(page["details"]), target, kind)
        for page in pages
        for column, kind in (("short_title", TITLE_KIND), ("copy", None))
        if page[column] and (target := clean_copy(_without_banners(page[column], page["title"]))[0])
    )
    if not rows:
        raise InputError(
            "No page has an ad to learn from. Give a column short_title (the ad's title) or copy (its body), "
            "or name one, as in --column copy=卖点."
        )
    titles = sum(kind == TITLE_KIND for *_, kind in rows)
    logger.info("%d of %d pairs give %d ad titles and %d ad bodies", len(pages), len(pairs), titles, len(rows) - titles)
    if any(0 < count < FEW_ADS for count in (titles, len(rows) - titles)):
        logger.warning("Under %d ad titles, or bodies, are too few to teach a writer. Expect broken text.", FEW_ADS)
    return pa.table(list(zip(*rows, strict=True)), schema=TEXTS)


def _without_banners(ad: str, title: str) -> str:
    """A banner that is not from the page, such as 【抖音爆款】, would be learned as true of every product."""
    return _BANNER.sub(lambda banner: banner[0] if banner[1] in title else " ", ad).strip()
