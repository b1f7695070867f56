"""User categories from a file of clicks and dwell times by user group."""

import logging
from collections.abc import Sequence
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError
from warehouse.reading.fields import Fields
from warehouse.reading.options import ReadOptions
from warehouse.reading.sifting import split_by_file, with_columns
from warehouse.reading.table import read_table
from warehouse.reading.values import parse_counts, parse_prices
from warehouse.resources import shipped_text

logger = logging.getLogger(__name__)

BOUNCE_SECONDS, READ_SECONDS = 2, 60


def read_clicks(paths: Sequence[Path], options: ReadOptions) -> pa.Table:
    """Return `user`, `clicks`, `dwell` (mean seconds a click), and the `id`, `copy` or `title` of what was clicked."""
    read = read_table(paths, Fields.load(__package__, "clicks.toml"), options)
    if len(read.rejects):
        logger.warning("%d rows of clicks are left out, such as: %s", len(read.rejects), read.rejects["reason"][0])
    rows = with_columns(read.rows, dwell=pc.replace_substring_regex(read.rows["dwell"], r"\s*(秒|s)$", ""))
    return pa.concat_tables(
        with_columns(file, clicks=parse_counts(file, "clicks", options), dwell=parse_prices(file, "dwell", options))
        for file in split_by_file(rows)
    )


def users_by_clicks(pairs: pa.Table, clicks: pa.Table) -> pa.Table:
    """Return the `id` and `user` of each of the pairs that some group read."""
    numbered = pairs.select(["id", "title", "copy"]).append_column("row", pa.array(np.arange(len(pairs))))
    with duckdb.connect() as connection:
        connection.register("pairs", numbered)
        connection.register("clicks", clicks)
        query = shipped_text(__package__, "users.sql")
        found = connection.sql(query, params={"bounce": BOUNCE_SECONDS, "read": READ_SECONDS}).to_arrow_table()
    if not len(found):
        raise InputError(
            f"No click of {BOUNCE_SECONDS} seconds or more is on one of the pairs. "
            "Give the clicks a column id, copy or title, written as in the pairs."
        )
    logger.info("The clicks give %d of %d pairs a user category", len(found), len(pairs))
    return pa.table({"id": pairs["id"].take(found["row"]), "user": found["user"]}).sort_by("id")


def user_codes(pairs: pa.Table, users: pa.Table | None) -> pa.Array:
    """Return each pair's user category: the one in `users`, which clicks gave, or else its own."""
    own = pairs["user"].combine_chunks()
    if users is None:
        return own
    return pc.coalesce(users["user"].combine_chunks().take(pc.index_in(pairs["id"], users["id"]).combine_chunks()), own)
