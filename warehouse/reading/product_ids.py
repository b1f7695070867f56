"""Find the id that a row gives its product: text, and the same in every export."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.reading.fields import fold_header
from warehouse.reading.values import Column, all_match
from warehouse.resources import shipped_toml

logger = logging.getLogger(__name__)

HASHED = r"^t[0-9a-f]{16}$"
SAME_GOODS = 1 / 3  # of the shorter title's characters
_ROUNDED = r"^\d(\.\d+[Ee]\+?|[Ee]\+)\d+$"
_HASH = "SELECT ? || left(md5(nfc_normalize(replace(text, chr(160), ' '))), 16) FROM texts"
_BY_TEXT = """
    SELECT id FROM (SELECT *, row_number() OVER (PARTITION BY text ORDER BY place) AS turn FROM given)
    LEFT JOIN (SELECT *, row_number() OVER (PARTITION BY text ORDER BY id) AS turn FROM kept) USING (text, turn)
    ORDER BY place
"""


def _rules() -> dict[str, Any]:
    return shipped_toml(__package__, "product_ids.toml")


def stable_hash(prefix: str, texts: Column) -> pa.ChunkedArray:
    """Return `prefix` and 64 bits of each text's MD5. No-break spaces and Unicode forms make no difference."""
    with duckdb.connect() as db:
        db.register("texts", pa.table({"text": texts}))
        return db.sql(_HASH, params=[prefix]).to_arrow_table()[0]


def counts_rows(cells: Column) -> bool:
    """Tell whether cells are 0, 1, 2… or 1, 2, 3… in some order, give or take the odd missing row."""
    cells = cells.drop_null()
    if not len(cells) or not all_match(cells, r"^(0|[1-9]\d{0,8})$"):
        return False
    numbers = np.sort(cells.cast(pa.int64()).to_numpy())
    return bool(numbers[0] <= 1 and (np.diff(numbers) > 0).all() and 0 < numbers[-1] <= 2 * len(numbers))


def numbers_rows(header: str, cells: Column) -> bool:
    """Tell whether a column is no more than the numbers of its rows."""
    return fold_header(header) in (*_rules()["vague"], *_rules()["counting"]) and counts_rows(cells)


def doubt_of_ids(header: str, cells: Sequence[str], stored_ids: Column) -> int | None:
    """Rank a column as the id: first the one that the stored products go by, and last one that counts rows."""
    column, name = pa.array(cells, pa.string()), fold_header(header)
    if numbers_rows(header, column):
        return 3 if name in _rules()["vague"] else None
    if all_match(column, _rules()["placeholder"]):
        return 4
    if 2 * pc.sum(pc.is_in(stored_ids, column), min_count=0).as_py() > len(set(cells)):
        return 0
    return 1


def likeness(one: str, other: str, common: frozenset[str] = frozenset()) -> float:
    """Return the share of the shorter title's characters that the other has, leaving out filler and the `common`."""
    first, second = (set(re.sub(_rules()["filler"], "", title.casefold())) - common for title in (one, other))
    return len(first & second) / min(len(first), len(second)) if first and second else 1


def same_goods(was: str, now: str) -> bool:
    """Tell whether one title could be an edit of the other."""
    return likeness(was, now) >= SAME_GOODS


def ids_by_text(texts: Column, stored: pa.Table) -> pa.ChunkedArray:
    """Return the stored id of each text, or null. The second row with a text gets the second id that has it."""
    with duckdb.connect() as db:
        db.register("given", pa.table({"place": np.arange(len(texts)), "text": texts}))
        db.register("kept", stored)
        return db.sql(_BY_TEXT).to_arrow_table()[0]


def clean_ids(rows: pa.Table, field: str) -> Column:
    """Return one file's ids without those that identify nothing."""
    ids = rows[field]
    if ids.null_count == len(ids):
        return ids
    rounded = pc.match_substring_regex(ids, _ROUNDED)
    if count := pc.sum(rounded).as_py():
        at = pc.index(rounded, True).as_py()
        logger.warning(
            "%s: a spreadsheet has rounded %d ids, such as %s at line %s. Those products get ids from their links "
            "or titles. To keep the real ids, export again with the id column as text.",
            *(rows["file"][at], count, ids[at], rows["line"][at]),
        )
    if pc.any(pc.ends_with(ids, ".0")).as_py():
        ids = pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1")
    if pc.any(pc.match_substring(ids, ",")).as_py():  # a spreadsheet has formatted them as numbers
        ids = pc.if_else(pc.match_substring_regex(ids, r"^\d{1,3}(,\d{3})+$"), pc.replace_substring(ids, ",", ""), ids)
    is_missing = pc.or_(rounded, pc.match_substring_regex(ids, _rules()["placeholder"]))
    return ids if counts_rows(ids) else pc.if_else(is_missing, None, ids)


def own_ids(rows: pa.Table) -> Column:
    """Return each row's id, or else the one in its link, or else its SKU. A link's id outranks a row number."""
    ids = clean_ids(rows, "id")
    is_counted = counts_rows(ids)
    if not (ids.null_count or is_counted):
        return ids
    linked = [pc.struct_field(pc.extract_regex(rows["url"], link), "id") for link in _rules()["links"]]
    return pc.coalesce(*linked, ids) if is_counted else pc.coalesce(ids, *linked, clean_ids(rows, "sku"))
