"""Read prices and counts as shops write them. What cannot be read is unknown, never zero."""

import logging
import re
import unicodedata
from collections.abc import Callable
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError
from warehouse.reading.dates import date_parser
from warehouse.reading.options import NO_OPTIONS, ReadOptions

logger = logging.getLogger(__name__)

Column: TypeAlias = pa.Array | pa.ChunkedArray

_PADDING = " \t\r\n\x00\x0b\x0c\x1a\xa0\u2002\u2003\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
_BLANKS = ["", "-", "--", "—", "NULL", "null", "None", "NaN", "nan", "N/A", "n/a", "NA", "\\N", "<NA>"]
_FORMULA_ERRORS = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"]
_SCALES = {"": 1, "k": 1e3, "千": 1e3, "w": 1e4, "万": 1e4, "亿": 1e8}
_NUMBER = r"((?:\d+(?:[.,]\d+|[ '’]\d{3}(?!\d))*|\.\d+)(?:e[+-]?\d+)?)\s*([k千w万亿]?)"
_MONEY = r"(?:[¥$€£]|us\$|rmb|cny|usd|eur|元|块|人民币)"
_PRICE = re.compile(rf"(?:\D{{0,4}}价格?:?|约|券后|到手)?\s*{_MONEY}?\s*{_NUMBER}\s*{_MONEY}?(?:起|/\w{{1,3}})?")
_RANGE_GAP = re.compile(r"(?<=[\d元万\s])[-~–—至到]")
_LIST_GAP = re.compile(r"""['"],|,\s|,(?!\d{3}(?:\.\d+)?['"元])""")
_COUNTS = [
    re.compile(rf"{_NUMBER}\+?\s*[件笔单个台]?\+?"),
    re.compile(rf"(?:已售出?|[月总]销量?|销量|已拼|成交|售出|sold)[:\s]*{_NUMBER}(?![\d.,%])"),
    re.compile(rf"{_NUMBER}\+?\s*(?:人已?(?:付款|收货|购买|买)|[件笔]?(?:已售|成交)|sold)"),
]
_DECIMAL_COMMA = re.compile(r"[\d.]*,(\d{1,2}|\d{4,})|(0|\d{4,}|.*\..*),\d+|\d+(\.\d{3}){2,}")
_DECIMAL_POINT = re.compile(r"[\d,]*\.(\d{1,2}|\d{4,})|(0|\d{4,}|.*,.*)\.\d+|\d+(,\d{3}){2,}")
_EITHER = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def clean_cells(cells: Column) -> Column:
    """Trim cells, undo the marks that keep a spreadsheet cell text, and make blanks null."""
    cells = pc.utf8_trim(cells, _PADDING)
    if pc.any(pc.or_(pc.starts_with(cells, "'"), pc.starts_with(cells, '="'))).as_py():
        cells = pc.replace_substring_regex(cells, r"""(?s)^(?:="([^"]*)"|'([=+@-].*|\d+))$""", r"\1\2")
    return pc.if_else(pc.is_in(cells, pa.array(_BLANKS + _FORMULA_ERRORS)), None, cells)


def parse_prices(rows: pa.Table, field: str, options: ReadOptions = NO_OPTIONS) -> Column:
    """Read `¥1,299.00` or `59元`. A range or a list of prices gives its lowest."""

    def amounts(text: str) -> list[tuple[str, str]]:
        items = _LIST_GAP.split(text.strip("[]")) if text.startswith("[") else [text]
        parts = [part for item in items for part in _RANGE_GAP.split(item)]
        return [(m[1], m[2]) for part in parts if (m := _PRICE.fullmatch(part.strip("'\" ")))]

    return _parse_numbers(rows, field, options, amounts, whole=False)


def parse_counts(rows: pa.Table, field: str, options: ReadOptions = NO_OPTIONS) -> Column:
    """Read `1,200`, `已售9万+` or `300人付款`. Views and ratings (`18人看过`, `100%好评`) are not counts."""

    def amounts(text: str) -> list[tuple[str, str]]:
        match = _COUNTS[0].fullmatch(text) or _COUNTS[1].search(text) or _COUNTS[2].search(text)
        return [(match[1], match[2])] if match else []

    return _parse_numbers(rows, field, options, amounts, whole=True)


def parse_times(rows: pa.Table, field: str, options: ReadOptions = NO_OPTIONS) -> Column:
    """Read dates and times. The column as a whole settles whether `01/02/2024` is in January."""
    texts = _distinct(rows, field)
    parse = date_parser(list(texts.values()), options.date_order, lambda text: _locate(rows, field, texts, text))
    return _spread(rows, field, {cell: parse(text) for cell, text in texts.items()}, pa.timestamp("s"))


def parse_dates(rows: pa.Table, field: str, options: ReadOptions = NO_OPTIONS) -> Column:
    return parse_times(rows, field, options).cast(pa.date32())


def _parse_numbers(
    rows: pa.Table, field: str, options: ReadOptions, amounts: Callable[[str], list[tuple[str, str]]], whole: bool
) -> Column:
    texts = _distinct(rows, field)
    found = {cell: [(re.sub("[ '’]", "", n), scale) for n, scale in amounts(text)] for cell, text in texts.items()}
    numbers = {number for pairs in found.values() for number, _ in pairs}
    has_point, has_comma = (any(map(mark.fullmatch, numbers)) for mark in (_DECIMAL_POINT, _DECIMAL_COMMA))
    decimal = options.decimal if has_point == has_comma else "comma" if has_comma else "point"

    padded = all(number.endswith(".000") for number in numbers)  # a database's decimals, not thousands

    def value(cell: str, number: str, scale: str) -> float | None:
        doubtful = _EITHER.fullmatch(number) and not scale
        if doubtful and not (whole or decimal):
            raise InputError(
                f"{_locate(rows, field, texts, texts[cell])} could have a decimal point or a thousands separator. "
                "Settle it with --decimal point or --decimal comma."
            )
        comma = _DECIMAL_COMMA.fullmatch(number) or (decimal == "comma" and not _DECIMAL_POINT.fullmatch(number))
        if comma or (doubtful and whole and not padded):
            number = number.replace(".", "").replace(",", ".")
        try:
            amount = float(number.replace(",", "")) * _SCALES[scale]
        except ValueError:
            return None
        return None if amount >= 1e15 else round(amount) if whole else round(amount, 6)

    lowest = {
        cell: min((v for pair in pairs if (v := value(cell, *pair)) is not None), default=None)
        for cell, pairs in found.items()
    }
    return _spread(rows, field, lowest, pa.int64() if whole else pa.float64())


def _distinct(rows: pa.Table, field: str) -> dict[str, str]:
    """Return each distinct cell with its width and case folded. Parsing those alone is what keeps this fast."""
    cells = pc.unique(rows[field]).drop_null().to_pylist()
    return {cell: unicodedata.normalize("NFKC", cell).lower() for cell in cells}


def _spread(rows: pa.Table, field: str, values: dict[str, Any], kind: pa.DataType) -> Column:
    positions = pc.index_in(rows[field], pa.array(list(values), pa.string()))
    parsed = pa.array(list(values.values()), kind).take(positions)
    if unread := parsed.null_count - rows[field].null_count:
        example = next(cell for cell, value in values.items() if value is None)
        logger.info("%s: %s is unknown in %d rows, such as %r", rows["file"][0], field, unread, example[:40])
    return parsed


def _locate(rows: pa.Table, field: str, texts: dict[str, str], text: str) -> str:
    cell = next(cell for cell, folded in texts.items() if folded == text)
    at = pc.index(rows[field], cell).as_py()
    return f"{rows['file'][at]}, line {rows['line'][at]}: the {field} {cell}"
