"""Read catalog files into one row a product."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.catalog import with_every
from warehouse.errors import InputError
from warehouse.inputs import PRODUCTS, Sifted
from warehouse.reading.fields import Fields
from warehouse.reading.guessing import guess_product_columns
from warehouse.reading.options import NO_OPTIONS, ReadOptions
from warehouse.reading.product_ids import counts_rows, fill_ids, ids_by_text, own_ids, renumbers
from warehouse.reading.sifting import reject, split_by_file, superseded, with_columns
from warehouse.reading.table import read_table
from warehouse.reading.values import parse_counts, parse_prices, parse_times

logger = logging.getLogger(__name__)

MAX_TITLE_CHARACTERS = 1_000
# What exports put under their last product, and cells without a word.
_FOOTER = (
    r"(?i)^((合\s*计|总\s*计|小\s*计|汇总|(grand |sub)?totals?)[:：]?|共\s*\d+\s*[条件个].{0,4}"
    r"|(导出时间|数据来源|制表人?|备注)[:：].*|([\pP\pS\pC\pZ]|&#?\w+;)+)$"
)


def catalog_fields() -> Fields:
    return replace(Fields.load(Path(__file__).with_name("catalog.toml")), guess=guess_product_columns)


def read_catalog(paths: Sequence[Path], options: ReadOptions = NO_OPTIONS, stored: pa.Table | None = None) -> Sifted:
    """Return `PRODUCTS` with unique ids. Of several rows with one id the latest stays and the others are rejects.

    `stored` has the id and title of the products that these will join.
    """
    read = read_table(paths, catalog_fields(), options)
    titles = read.rows["title"]
    read = reject(read, pc.greater(pc.utf8_length(titles), MAX_TITLE_CHARACTERS), "title too long", "catalog", "title")
    read = reject(read, is_footer(read.rows["title"]), "not a product", "catalog", "title")
    if paths and not len(read.rows):
        raise InputError(f"{paths[0]} has no usable title. Choose the title column with --column title=NAME.")
    files = [
        with_columns(
            rows,
            id=own_ids(rows),
            price=parse_prices(rows, "price", options),
            sales=parse_counts(rows, "sales", options),
        )
        for rows in split_by_file(read.rows)
    ]
    joining = files if stored is None else [_beside(rows, stored) for rows in files]
    rows = pa.concat_tables(_without_row_numbers(joining))
    read = Sifted(with_columns(rows, id=fill_ids(rows)), read.rejects)
    if pc.count_distinct(read.rows["id"]).as_py() < len(rows):
        older = superseded(read.rows["id"], _oldest_first(files, options))
        read = reject(read, older, "superseded by a later row with the same id", "catalog", "title")
    return Sifted(with_every(read.rows, PRODUCTS.names).cast(PRODUCTS), read.rejects)


def is_footer(titles: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.match_substring_regex(titles, _FOOTER)


def _beside(rows: pa.Table, stored: pa.Table) -> pa.Table:
    """Row numbers must not overwrite another file's products. A title that is stored keeps the id that it has."""
    if not renumbers(rows["id"], rows["title"], stored):
        return rows
    logger.warning(
        "%s: its ids are row numbers that other products have, so links or titles give the ids", rows["file"][0]
    )
    return with_columns(rows, id=ids_by_text(rows["title"], stored))


def _without_row_numbers(files: list[pa.Table]) -> list[pa.Table]:
    """Drop ids that start at 1 in several files and stand for other titles in each, which would collide."""
    numbered = [at for at, rows in enumerate(files) if len(files) > 1 and counts_rows(rows["id"])]
    if len(numbered) < 2:
        return files
    rows = pa.concat_tables(files[at] for at in numbered)
    by_id = rows.group_by("id").aggregate([("title", "count"), ("title", "count_distinct")])
    shared, clashing = (
        np.count_nonzero(by_id[name].to_numpy() > 1) for name in ("title_count", "title_count_distinct")
    )
    if clashing <= shared / 2:
        return files
    logger.info(
        "catalog: the ids of %d files or sheets are row numbers, so links or titles give the ids", len(numbered)
    )
    return [with_columns(f, id=pa.nulls(len(f), pa.string())) if at in numbered else f for at, f in enumerate(files)]


def _oldest_first(files: list[pa.Table], options: ReadOptions) -> np.ndarray:
    """Order rows by date, then as given. If a file has no dates, the order of the files comes before the dates."""
    times = [parse_times(rows, "date", options) for rows in files]
    all_dated = all(column.null_count < len(column) for column in times)
    file_ranks = np.repeat(np.zeros(len(files)) if all_dated else np.arange(len(files)), [len(rows) for rows in files])
    seconds = np.concatenate([column.cast(pa.int64()).fill_null(-(2**62)).to_numpy() for column in times])
    return np.lexsort((seconds, file_ranks))
