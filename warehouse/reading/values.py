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
_SCALES = {"": 1, "k": 1e3, "千": 1e3, "w": 1e4, "万": 1e4, "百万": 1e6, "千万": 1e7, "亿": 1e8}
_SCALES |= {"百": 100, "角": 0.1, "分": 0.01}
_UNIT = re.compile(
    r"(?:[(\[/_ :,]|价格?|销量|库存)(?:单位:?)?(百万|千万|[百千万亿角分w]|cents?|fen)"
    r"[元件个次笔单人台]?[)\]]*$|[a-z](cents)$"
)
_NUMBER = r"((?:\d+(?:[.,]\d+|[ '’]\d{3}(?!\d))*|\.\d+)(?:e[+-]?\d+)?)\s*([百千]万|[k百千w万亿角分]?)"
_MONEY = r"(?:[¥$€£]|us\$|rmb|cny|usd|eur|元|块|人民币)"
_LABEL = r"(?:\D{0,4}价格?:?|约|券后|到手)"
_PRICE = re.compile(rf"{_LABEL}?\s*{_MONEY}?\s*{_NUMBER}\s*{_MONEY}?(?:起|包邮|/[^\W\d]{{1,3}})?")
_RANGE_GAP = re.compile(r"(?<=[\d元万\s])[-~–—至到]")
_LIST_GAP = re.compile(r"""['"],|,\s|,(?!\d{3}(?:\.\d+)?['"元])""")
_COUNTS = [
    re.compile(rf"{_NUMBER}\+?\s*[件笔单个台]?\+?"),
    re.compile(rf"(?:已售出?|[月总]销量?|销量|已拼|成交|售出|sold)[:\s]*{_NUMBER}(?![\d.,%百千万亿天日月])"),
    re.compile(rf"{_NUMBER}\+?\s*(?:人已?(?:付款|收货|购买|买)|[件笔]?(?:已售|成交)|sold)"),
]
_DECIMAL_COMMA = re.compile(r"[\d.]*,(\d{1,2}|\d{4,})|(0|\d{4,}|.*\..*),\d+|\d+(\.\d{3}){2,}")
_DECIMAL_POINT = re.compile(r"[\d,]*\.(\d{1,2}|\d{4,})|(0|\d{4,}|.*,.*)\.\d+|\d+(,\d{3}){2,}")
_COMMA_LIST = re.compile(r"\d+(\.\d+)?(,\d+(\.\d+)?){2,}")
_GROUPED = re.compile(r"\d{1,3}(,\d{2,3})*,\d{3}(\.\d+)?")
# 1万5 and 19块9 put the unit where the decimal point belongs.
_SPOKEN = re.compile(r"(?<![\d.])(\d+)(?:(万)(\d{4}|\d千?)|(千)(\d{3}|\d百?)|([块元])(\d\d?[毛角]?))(?![\d.天日人%])")
_EITHER = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def clean_cells(cells: Column) -> Column:
    """Trim cells, undo the marks that keep a spreadsheet cell text, and make blanks null."""
    cells = pc.utf8_trim(cells, _PADDING)
    if pc.any(pc.or_(pc.starts_with(cells, "'"), pc.starts_with(cells, '="'))).as_py():
        cells = pc.replace_substring_regex(cells, r"""(?s)^(?:="([^"]*)"|'([=+@-].*|\d+))$""", r"\1\2")
    return pc.if_else(pc.is_in(cells, pa.array(_BLANKS + _FORMULA_ERRORS)), None, cells)


def with_unit(cells: pa.Array, header: str) -> pa.Array:
    """Write a header's unit, as in `价格(分)`, after each number that has none of its own."""
    if not (match := _UNIT.search(unicodedata.normalize("NFKC", header).lower().strip())):
        return cells
    unit = {"cent": "分", "cents": "分", "fen": "分"}.get(match[1] or match[2], match[1])
    return pc.replace_substring_regex(cells, r"(\d)\s*([-~+]|$)", rf"\1{unit}\2")


def parse_prices(rows: pa.Table, field: str, options: ReadOptions = NO_OPTIONS) -> Column:
    """Read `¥1,299.00` or `59元`. A range or a list of prices gives its lowest."""
    if all_match(rows[field], r"^\d{1,12}(\.\d\d?)?$"):
        return rows[field].cast(pa.float64())
    has_lists = any(map(_is_comma_list, pc.unique(rows[field]).drop_null().to_pylist()))

    def amounts(text: str) -> list[tuple[str, str]]:
        if has_lists and re.fullmatch(r"\d+,\d+", text):  # two prices, or one with a separator
            return []
        items = _LIST_GAP.split(text.strip("[]")) if text.startswith("[") else [text]
        items = text.split(",") if _is_comma_list(text) else items
        return [amount for item in items for amount in _low_end(item.strip("'\" "))]

    return _parse_numbers(rows, field, options, amounts, whole=False)


def _is_comma_list(text: str) -> bool:
    return bool(_COMMA_LIST.fullmatch(text)) and not _GROUPED.fullmatch(text)


def _low_end(text: str) -> list[tuple[str, str]]:
    """A range rises, unlike `199-50`, which is an offer. In `1-2万` both ends have the unit."""
    parts = [_PRICE.fullmatch(part.strip()) for part in _RANGE_GAP.split(text)]
    ends = [(match[1], match[2]) for match in parts if match]
    if len(ends) != len(parts) or len(ends) > 2:
        return []
    if len(ends) == 1:
        return ends
    (low, low_scale), (high, high_scale) = ends
    rises = _size(low) <= _size(high)
    if low_scale == high_scale:
        return ends[:1] if rises else []
    return [(low, low_scale or (high_scale if rises else ""))]


def _size(number: str) -> float:
    """Return a number's value near enough to compare it, whichever separators it has."""
    whole, *decimals = re.split(r"[.,](?=\d{1,2}$)", number)
    return float(".".join([re.sub(r"\D", "", whole) or "0", *decimals]))


def all_match(cells: Column, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern), min_count=0).as_py())


def parse_counts(rows: pa.Table, field: str, options: ReadOptions = NO_OPTIONS) -> Column:
    """Read `1,200`, `已售9万+` or `300人付款`. Views and ratings (`18人看过`, `100%好评`) are not counts."""
    if all_match(rows[field], r"^\d{1,14}$"):
        return rows[field].cast(pa.int64())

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
    found = {
        cell: [(re.sub("[ '’]", "", number), scale) for number, scale in amounts(_SPOKEN.sub(_in_writing, text))]
        for cell, text in texts.items()
    }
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


def _in_writing(spoken: re.Match[str]) -> str:
    whole, unit, rest = filter(None, spoken.groups())
    return f"{whole}.{rest.rstrip('千百毛角')}{unit}"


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
