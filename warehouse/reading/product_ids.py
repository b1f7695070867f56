"""Give each product an id that is text and is the same in every export."""

import logging
import re

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

logger = logging.getLogger(__name__)

# Advert and short links name a campaign, not a product, and match neither pattern.
_LINKS = [
    r"^(?:https?:)?(?://)?[\w.]*(?:taobao|tmall|jd|1688)\.(?:com|hk)/(?:item/|offer/|product/|i)?(?P<id>\d+)\.htm",
    r"^(?:https?:)?(?://)?[\w.]*(?:taobao|tmall|yangkeduo|pinduoduo|liangxinyao)\.(?:com|hk)/(?:\w+/)?"
    r"(?:item|detail|goods)\w*\.html?\?(?:.*[&;])?(?:goods_)?id=(?P<id>\d+)",
]
_ROUNDED = r"^\d(\.\d+[Ee]\+?|[Ee]\+)\d+$"
_HASH = "SELECT ? || left(md5(nfc_normalize(replace(text, chr(160), ' '))), 16) FROM texts"
_BY_TEXT = """
    SELECT id FROM (SELECT *, row_number() OVER (PARTITION BY text ORDER BY place) AS turn FROM given)
    LEFT JOIN (SELECT *, row_number() OVER (PARTITION BY text ORDER BY id) AS turn FROM kept) USING (text, turn)
    ORDER BY place
"""
_COMPARED, _FEWEST_CLASHES = 1_000, 3
_NO_ID = ["无", "暂无", "未知", "/", "?"]


def stable_hash(prefix: str, texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return `prefix` and 64 bits of each text's MD5. No-break spaces and Unicode forms make no difference."""
    with duckdb.connect() as db:
        db.register("texts", pa.table({"text": texts}))
        return db.sql(_HASH, params=[prefix]).to_arrow_table()[0]


def counts_rows(cells: pa.Array | pa.ChunkedArray) -> bool:
    """Tell whether cells run 0, 1, 2… or 1, 2, 3…, give or take the odd missing row."""
    cells = cells.drop_null()
    if not len(cells) or not pc.all(pc.match_substring_regex(cells, r"^(0|[1-9]\d{0,8})$")).as_py():
        return False
    numbers = cells.cast(pa.int64()).to_numpy()
    return bool(numbers[0] <= 1 and (np.diff(numbers) > 0).all() and numbers[-1] <= 2 * len(numbers))


def same_goods(was: str, now: str) -> bool:
    """Tell whether one title could be an edit of the other: they share a third of the shorter one's characters."""
    one, other = (set(re.sub(r"[\W\d_]", "", title.casefold())) for title in (was, now))
    return 3 * len(one & other) >= min(len(one), len(other))


def renumbers(ids: pa.ChunkedArray, texts: pa.ChunkedArray, stored: pa.Table) -> bool:
    """Tell whether ids that count a file's rows stand for other things in `stored`, which has ids and their texts.

    An edited text keeps most of its characters, and a few rows alone are taken at their word.
    """
    if not counts_rows(ids):
        return False
    earlier = stored[1].take(pc.index_in(ids, stored[0].combine_chunks()))
    shared = pa.table({"was": earlier, "now": texts}).drop_null()
    sample = shared.take(np.arange(0, len(shared), len(shared) // _COMPARED + 1)).to_pylist()
    characters = [(set(row["was"]), set(row["now"])) for row in sample]
    unrelated = sum(len(was & now) < min(len(was), len(now)) / 2 for was, now in characters)
    return unrelated >= _FEWEST_CLASHES and unrelated > len(sample) / 2


def ids_by_text(texts: pa.ChunkedArray, stored: pa.Table) -> pa.ChunkedArray:
    """Return the stored id of each text, or null. The second row with a text gets the second id that has it."""
    with duckdb.connect() as db:
        db.register("given", pa.table({"place": np.arange(len(texts)), "text": texts}))
        db.register("kept", stored.rename_columns(["id", "text"]))
        return db.sql(_BY_TEXT).to_arrow_table()[0]


def own_ids(rows: pa.Table) -> pa.ChunkedArray:
    """Return the ids that one file or sheet gives, without those that identify nothing."""
    ids = rows["id"] if counts_rows(rows["number"]) else pc.coalesce(rows["id"], rows["number"])
    rounded = pc.match_substring_regex(ids, _ROUNDED)
    if count := pc.sum(rounded).as_py():
        at = pc.index(rounded, True).as_py()
        logger.warning(
            "%s: a spreadsheet has rounded %d ids, such as %s at line %s. Those products get ids from their links "
            "or titles. To keep the real ids, export again with the id column as text.",
            *(rows["file"][at], count, ids[at], rows["line"][at]),
        )
    ids = pc.if_else(pc.or_(rounded, pc.is_in(ids, pa.array(_NO_ID))), None, ids)
    return pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1")


def fill_ids(rows: pa.Table) -> pa.ChunkedArray:
    """Return each row's id, or else the one in its link, or else a hash of its title."""
    ids = rows["id"]
    if ids.null_count:
        ids = pc.coalesce(ids, *(pc.struct_field(pc.extract_regex(rows["url"], link), "id") for link in _LINKS))
    return pc.coalesce(ids, stable_hash("t", rows["title"])) if ids.null_count else ids
