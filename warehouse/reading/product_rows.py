"""Read the rows of a catalog file: what each says of its product, before it is known which product that is."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.catalog import other_columns
from warehouse.inputs import MAX_TITLE_CHARACTERS, OTHER, UNKNOWN, UPDATES, Sifted
from warehouse.reading.availability import read_availability
from warehouse.reading.columns import MissingColumnError
from warehouse.reading.fields import Fields, fold_header
from warehouse.reading.guessing import guess_product_columns
from warehouse.reading.options import ReadOptions
from warehouse.reading.product_ids import clean_ids, doubt_of_ids, numbers_rows, own_ids, stable_hash
from warehouse.reading.sifting import reject, split_by_file, with_columns
from warehouse.reading.table import read_batches, read_table
from warehouse.reading.values import Column, parse_counts, parse_prices, parse_times

NO_IDS = pa.array([], pa.string())
# What exports put under their last product, and cells without a word.
_FOOTER = (
    r"(?i)^((合\s*计|总\s*计|小\s*计|汇总|(grand |sub)?totals?)[:：]?|共\s*\d+\s*[条件个].{0,4}"
    r"|(导出时间|数据来源|制表人?|备注)[:：].*|([\pP\pS\pC\pZ]|&#?\w+;)+)$"
)
# Scrapers lose the space in `<span class=H>`. A title's own brackets, as in `<新品>` or `<XL>`, stay.
_TAG = re.compile(
    r"(?i)</?(span|font|em|strong|mark|sup|sub|img|div|h[1-6]|[abipu])((\s|class|colou?r|style|href|src)[^<>]*)?/?>"
)
_BREAK = re.compile(r"(?i)<br\s*/?>")
_ENTITY = re.compile(r"&#?\w+;")
_ADDRESS = r"""(?P<address>(?:https?:)?//[^\s"'<>|]+)"""
_PICTURE_FILE = r"(?i)^[^|;]+\.(jpe?g|png|gif|webp|avif|bmp|svg)$"
_KINDS_OF_ROW = {"simple", "variable", "variation", "grouped", "external", "configurable", "bundle", "virtual"}
_OPTIONS = ("option", "option_2", "option_3", "attributes")


def catalog_fields(stored_ids: Column = NO_IDS) -> Fields:
    """Of several columns that could be the id, the one that has the `stored_ids` is chosen."""

    def doubt(field: str, header: str, cells: Sequence[str]) -> int | None:
        if field == "id":
            return doubt_of_ids(header, cells, stored_ids)
        if field == "category" and fold_header(header) == "type":  # Shopify's category, but WooCommerce's kind of row
            return None if any(cell.split(",")[0].isdecimal() or cell in _KINDS_OF_ROW for cell in cells) else 0
        return 0

    return replace(Fields.load(__package__, "catalog.toml"), guess=guess_product_columns, doubt=doubt)


def read_rows(path: Path, fields: Fields, options: ReadOptions) -> tuple[Sifted, MissingColumnError | None]:
    """Return a file's rows as text. For a file with ids or links and no titles, return the complaint about that too."""
    try:
        return read_table([path], fields, options), None
    except MissingColumnError as untitled:
        for key in ("id", "url"):
            try:
                return read_table([path], replace(fields, required=(key,), guess=None), options), untitled
            except MissingColumnError:
                continue
        raise


def parse_rows(read: Sifted, options: ReadOptions) -> tuple[list[pa.Table], pa.Table]:
    """Return the `UPDATES` of each sheet, with its other columns, and the rejects."""
    read = Sifted(with_columns(read.rows, title=clean_titles(read.rows["title"])), read.rejects)
    is_long = pc.greater(pc.utf8_length(read.rows["title"]), MAX_TITLE_CHARACTERS)
    read = reject(read, is_long, "title too long", "catalog", "title")
    is_total = is_footer(pc.coalesce(read.rows["title"], read.rows["id"]))
    read = reject(read, is_total, "not a product", "catalog", "title", "id")
    return [_parsed(rows, options) for rows in split_by_file(read.rows) if len(rows)], read.rejects


def stream_products(path: Path, options: ReadOptions) -> Iterator[pa.Table]:
    """Yield a file's rows in order and as text, with the ids that a new catalog would give them. Repeats stay."""
    for batch in read_batches(path, replace(catalog_fields(), sparse=(), keeps_all_but=None), options):
        titles = clean_titles(batch.rows["title"])
        is_total = pc.and_(is_footer(titles), pc.match_substring_regex(titles, r"\p{L}"))
        rows = with_columns(batch.rows, title=titles).filter(pc.invert(is_total))  # a title without a word stays
        ids = own_ids(rows)
        yield with_columns(rows, id=pc.coalesce(ids, stable_hash("t", rows["title"])) if ids.null_count else ids)


def is_footer(titles: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.match_substring_regex(titles, _FOOTER)


def clean_titles(titles: Column) -> Column:
    """Take out HTML, such as a search page's highlighting, even where it has been escaped."""

    def cleaned(title: str) -> str:
        text = title
        for _ in range(2):
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\xa0", " "), text)
        return _TAG.sub("", _BREAK.sub(" ", text)).strip() or "&nbsp;"  # which is rejected for having no word

    marked = pc.unique(titles.filter(pc.match_substring_regex(titles, r"<[/a-zA-Z]|&#?\w+;")))
    if not len(marked):
        return titles
    return pc.coalesce(
        pa.array(map(cleaned, marked.to_pylist()), pa.string()).take(pc.index_in(titles, marked)), titles
    )


def _parsed(rows: pa.Table, options: ReadOptions) -> pa.Table:
    parts = [rows[name].fill_null("") for name in _OPTIONS if rows[name].null_count < len(rows)]
    sales = parse_counts(rows, "sales", options)
    parsed = with_columns(
        rows,
        id=own_ids(rows),
        parent=clean_ids(rows, "parent"),
        sku=clean_ids(rows, "sku"),
        option=pc.binary_join_element_wise(*parts, "/") if parts else rows["option"],
        price=_prices(rows, options),
        sales=pc.if_else(rows["sales"].is_valid(), sales.fill_null(UNKNOWN), None),
        url=_links(rows["url"]),
        image=_images(rows["image"]),
        date=parse_times(rows, "date", options),
        **read_availability(rows, options),
    )
    others = [
        name
        for name in other_columns(rows.column_names)
        if rows[name].null_count < len(rows) and not numbers_rows(name.removeprefix(OTHER), rows[name])
    ]
    return with_columns(parsed.select(UPDATES.names).cast(UPDATES), **{name: rows[name] for name in others})


def _prices(rows: pa.Table, options: ReadOptions) -> Column:
    """A price of 0 is a form's default, not an offer."""
    names = ("sale_price", "price", "list_price")
    prices = [parse_prices(rows, name, options) for name in names]
    known = pc.coalesce(*(pc.if_else(pc.greater(price, 0), price, None) for price in prices))
    return pc.if_else(pc.coalesce(*(rows[name] for name in names)).is_valid(), known.fill_null(UNKNOWN), None)


def _links(cells: Column) -> Column:
    """A cell such as 查看商品 is no link, and a formula or a tag may hold one."""
    is_wrapped = pc.match_substring_regex(cells, r"^[=<\[]")
    if pc.any(is_wrapped).as_py():
        cells = pc.if_else(is_wrapped, pc.struct_field(pc.extract_regex(cells, _ADDRESS), "address"), cells)
    return pc.if_else(pc.match_substring_regex(cells, r"[./]"), cells, None)


def _images(cells: Column) -> Column:
    """Of a list of images the first is the main one."""
    first = pc.replace_substring_regex(cells, r"(?s)[,;，；]\s*(https?:)?//.*", "")
    files = pc.if_else(pc.match_substring_regex(cells, _PICTURE_FILE), cells, None)
    return pc.coalesce(pc.struct_field(pc.extract_regex(first, _ADDRESS), "address"), files)
