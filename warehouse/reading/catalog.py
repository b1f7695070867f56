"""Read catalog files as updates to products, and into one row a product."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.catalog import Catalog, other_columns
from warehouse.errors import InputError
from warehouse.inputs import OTHER, REJECTS, UPDATES, Sifted
from warehouse.merging import Merged, merge_updates
from warehouse.reading.columns import MissingColumnError
from warehouse.reading.fields import Fields, fold_header
from warehouse.reading.identity import KNOWN, Identifier
from warehouse.reading.options import NO_OPTIONS, ReadOptions
from warehouse.reading.product_rows import catalog_fields, clean_titles, parse_rows, read_rows
from warehouse.reading.sifting import concatenate, reject, with_columns
from warehouse.reading.table import check_row_limit
from warehouse.reading.variants import under_parents, variant_keys, with_product_status

logger = logging.getLogger(__name__)

SUPERSEDED = "superseded by a later row with the same id"
OUTDATED = "older than what is stored"


@dataclass(frozen=True)
class Updated:
    catalog: Catalog
    rejects: pa.Table
    renamed: int = 0  # products that have a new id


def read_catalog(paths: Sequence[Path], options: ReadOptions = NO_OPTIONS) -> Sifted:
    """Return `PRODUCTS`, with unique ids and in the files' order, followed by the files' other columns."""
    updated = update_catalog(Catalog.empty(), paths, options)
    return Sifted(updated.catalog.products, updated.rejects)


def update_catalog(
    stored: Catalog, paths: Sequence[Path], options: ReadOptions, *, replace: bool = False, force: bool = False
) -> Updated:
    """Apply the files to a catalog, in order. New products come last.

    With `replace`, the stored products only lend their ids, and keep what is newer than the files. `force` lets the
    files overwrite both those and products whose ids clash with theirs.
    """
    known = stored.products.select(KNOWN)
    fields = catalog_fields(known["id"])
    sheets, complaints, rejects = _read_sheets(paths, fields, options)
    if any(rows["title"].null_count < len(rows) for rows in sheets):
        known = with_columns(known, title=clean_titles(known["title"]))  # format 1 kept their markup
    identifier, variants = Identifier(known, force), stored.variants.select(["id", "sku"])
    order = sorted(range(len(sheets)), key=lambda at: at in complaints)  # a feed may come before its products
    for at in order:
        rows = under_parents(sheets[at], known["id"])
        if not replace:
            rows = _by_other_keys(rows, stored, fields)
        rows = with_columns(identifier.identify(rows), given_id=sheets[at]["id"])
        sheets[at] = rows = with_product_status(with_columns(rows, sku=variant_keys(rows, variants)))
        if at != order[-1]:
            identifier.remember(rows)
            variants = pa.concat_tables([variants, rows.select(["id", "sku"]).drop_null()])
    stored = stored.with_ids(identifier.rename)
    sheets = [with_columns(rows, id=identifier.rename(rows["id"])) for rows in sheets]
    read = _with_products(sheets, complaints, stored.products["id"][: 0 if replace else None])
    if replace:
        stored = Catalog.empty() if force else stored.newer_than(read.rows)
    merged = merge_updates(stored, read.rows)
    if paths and not len(merged.catalog.products):
        raise InputError(f"{paths[0]} would leave the catalog without a product. Check the file and its columns.")
    rejects = pa.concat_tables([rejects, read.rejects, _unused(read.rows, merged)])
    return Updated(merged.catalog, rejects, len(identifier.renamed))


def _read_sheets(
    paths: Sequence[Path], fields: Fields, options: ReadOptions
) -> tuple[list[pa.Table], dict[int, MissingColumnError], pa.Table]:
    """Return the rows of each file or sheet, the complaints about those that have no titles, and the rejects."""
    sheets: list[pa.Table] = []
    complaints: dict[int, MissingColumnError] = {}
    rejects = [REJECTS.empty_table()]
    for path in paths:
        read, complaint = read_rows(path, fields, options)
        parsed, rejected = parse_rows(read, options)
        if not parsed:
            raise InputError(f"{path} has no usable title. Choose the title column with --column title=NAME.")
        if complaint:
            complaints |= dict.fromkeys(range(len(sheets), len(sheets) + len(parsed)), complaint)
        sheets += parsed
        rejects.append(rejected)
        check_row_limit(sum(map(len, sheets)), fields)
    return sheets, complaints, pa.concat_tables(rejects)


def _by_other_keys(rows: pa.Table, stored: Catalog, fields: Fields) -> pa.Table:
    """A row may name a stored product by one of its SKUs, and a feed by a code in another column, like 货号."""
    names = {fold_header(name) for name in fields.names["id"]}
    codes = [name for name in other_columns(stored.products.column_names) if fold_header(name[len(OTHER) :]) in names]
    if rows["title"].null_count < len(rows):
        codes = []
    if not codes and not len(stored.variants):
        return rows
    keys = pc.if_else(pc.is_in(rows["id"], stored.products["id"]), None, rows["id"])
    owners = _only_owners(keys, stored.variants["sku"], stored.variants["id"])
    rows = with_columns(rows, sku=pc.if_else(owners.is_valid(), keys, rows["sku"]))
    coded = [_only_owners(keys, stored.products[name], stored.products["id"]) for name in codes]
    return with_columns(rows, id=pc.coalesce(owners, *coded, rows["id"]))


def _only_owners(keys: pa.ChunkedArray, codes: pa.ChunkedArray, ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the id that has each key as its code, unless several have."""
    held = pa.table({"code": codes, "id": ids}).filter(pc.is_in(codes, keys, skip_nulls=True))
    owners = held.group_by("code").aggregate([("id", "min"), ("id", "count")]).filter(pc.field("id_count") == 1)
    return owners["id_min"].take(pc.index_in(keys, owners["code"]))


def _with_products(
    sheets: list[pa.Table], complaints: dict[int, MissingColumnError], stored: pa.ChunkedArray
) -> Sifted:
    """Join the sheets, rejecting each row that has no title for a product that has none elsewhere."""
    titled = [chunk for rows in sheets for chunk in rows["id"].filter(rows["title"].is_valid()).chunks]
    named = pa.chunked_array([*stored.chunks, *titled], pa.string())
    parts = [Sifted(UPDATES.empty_table())]
    for at, rows in enumerate(sheets):
        read = Sifted(rows)
        if rows["title"].null_count:
            reason = "no product has this id" if at in complaints else "no title"
            is_shared = pc.and_(rows["id"].is_null(), rows["given_id"].is_valid())
            read = reject(read, is_shared, "several shops have this id: give the shop", "catalog", "given_id")
            read = reject(read, pc.invert(pc.is_in(read.rows["id"], named)), reason, "catalog", "given_id")
            _check_usable(rows, read, complaints.get(at), len(named))
        parts.append(Sifted(read.rows.drop_columns("given_id"), read.rejects))
    return concatenate(parts)


def _check_usable(rows: pa.Table, read: Sifted, complaint: MissingColumnError | None, products: int) -> None:
    """A feed may cover more than the catalog does, and may delete again what it has deleted."""
    if not len(read.rejects) or pc.all(rows["deleted"]).as_py():
        return
    first = read.rejects[:1].to_pylist()[0]
    fault = f"{len(read.rejects):,} of {len(rows):,} rows are bad ({first['reason']}, first at line {first['line']})"
    if complaint and not len(read.rows):
        raise InputError(f"{complaint} As an update by id, {fault}." if products else str(complaint))
    if not complaint and len(read.rejects) > len(read.rows):
        raise InputError(
            f"{first['file']} is mostly unusable: {fault}. Correct it, or choose its columns with --column."
        )
    logger.log(logging.WARNING if complaint else logging.INFO, "%s: %s", first["file"], fault)


def _unused(rows: pa.Table, merged: Merged) -> pa.Table:
    if count := np.count_nonzero(merged.is_outdated):
        at = int(np.argmax(merged.is_outdated))
        logger.warning(
            "%s rows are older than what is stored, which stays. The first is line %s of %s.",
            *(f"{count:,}", rows["line"][at], rows["file"][at]),
        )
    read = Sifted(rows.select(["id", "title", "file", "line"]))
    masks = {OUTDATED: merged.is_outdated, SUPERSEDED: merged.is_superseded & ~merged.is_outdated}
    return pa.concat_tables(
        reject(read, pa.array(mask), reason, "catalog", "title", "id").rejects for reason, mask in masks.items()
    )
