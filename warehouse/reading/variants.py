"""Recognise the rows that are variants (SKUs) of one product."""

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.reading.sifting import with_columns
from warehouse.reading.values import Column


def under_parents(rows: pa.Table, stored_ids: Column) -> pa.Table:
    """Make a row that names a parent a variant of that. WooCommerce names it as `id:741`, or by its SKU."""
    if rows["parent"].null_count == len(rows):
        return rows
    parents = pc.replace_substring_regex(rows["parent"], "^id:", "")
    parents = pc.coalesce(rows["id"].take(pc.index_in(parents, rows["sku"], skip_nulls=True)), parents)
    parents = pc.if_else(pc.equal(parents, rows["id"]).fill_null(False), None, parents)
    is_named = pc.or_(pc.is_in(parents, rows["id"], skip_nulls=True), pc.is_in(parents, stored_ids))
    is_parent = pc.is_in(rows["id"], parents, skip_nulls=True)
    return with_columns(
        rows,
        id=pc.coalesce(parents, rows["id"]),
        sku=pc.if_else(parents.is_valid(), rows["id"], pc.if_else(is_parent, None, rows["sku"])),
        option=pc.if_else(is_parent, None, rows["option"]),
        in_stock=pc.if_else(is_parent, None, rows["in_stock"]),  # its variants tell
        title=pc.if_else(is_named, None, rows["title"]),
    )


def variant_keys(rows: pa.Table, stored: pa.Table) -> Column:
    """Return what names each row among its product's variants, or null where the row speaks for the whole product.

    A product has variants if the file names several, or if it has them among the `stored` ones.
    """
    keys = pc.coalesce(rows["sku"], rows["option"])
    if rows["warehouse"].null_count < len(rows):
        keys = pc.binary_join_element_wise(keys.fill_null(""), rows["warehouse"].fill_null(""), "@")
    if keys.null_count == len(rows):
        return keys
    keys = pc.if_else(pc.match_substring_regex(keys, "^[/@]*$"), None, keys)
    counts = (
        with_columns(rows.select(["id", "date"]), key=keys)
        .group_by(["id", "date"])
        .aggregate([("key", "count_distinct")])
    )
    is_varied = pc.is_in(rows["id"], counts.filter(pc.field("key_count_distinct") > 1)["id"])
    has_sku = pc.and_(rows["sku"].is_valid(), pc.or_(rows["parent"].is_valid(), pc.is_in(rows["id"], stored["id"])))
    is_stored = pc.is_in(variant_ids(rows["id"], keys), variant_ids(stored["id"], stored["sku"]))
    return pc.if_else(pc.or_(is_varied, pc.or_(has_sku, is_stored)), keys, None)


def variant_ids(ids: Column, keys: Column) -> Column:
    return pc.binary_join_element_wise(ids, keys, "\x1f")


def with_product_status(rows: pa.Table) -> pa.Table:
    """Shopify gives a product's title and status in the first of its rows alone."""
    continues = pc.and_(rows["title"].is_null(), rows["sku"].is_valid())
    if not pc.any(continues).as_py():
        return rows
    titled = rows.select(["id", "listed"]).filter(rows["title"].is_valid())
    above = titled["listed"].take(pc.index_in(rows["id"], titled["id"]))
    return with_columns(rows, listed=pc.coalesce(rows["listed"], pc.if_else(continues, above, None)))
