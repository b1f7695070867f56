"""Read the dates of one column, in whichever way it spells them."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta, timezone
from typing import get_args

from dateutil import parser

from warehouse.errors import InputError
from warehouse.reading.options import DateOrder

_CHINA = timezone(timedelta(hours=8))
_EXCEL_EPOCH = datetime(1899, 12, 30)
_SHORT_FIRST = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})(?!\d)(.*)")


def date_parser(
    texts: Sequence[str], preferred: str | None, locate: Callable[[str], str]
) -> Callable[[str], datetime | None]:
    """Return a parser for a column of lower-case `texts`, or raise if they leave day and month in doubt."""
    short = [text for text in texts if _SHORT_FIRST.fullmatch(text)]
    readings = {order: [_parse(text, order) for text in short] for order in get_args(DateOrder)}
    failures = {order: dates.count(None) for order, dates in readings.items()}
    orders = [order for order in readings if failures[order] == min(failures.values())]
    if preferred in orders:
        orders = [preferred]
    for at, text in enumerate(short):
        if len({readings[order][at] for order in orders}) > 1:
            choices = " or ".join(f"--date-order {order}" for order in orders)
            raise InputError(f"{locate(text)} can be read in more than one way. Settle it with {choices}.")
    return lambda text: _parse(text, orders[0])


def _parse(text: str, order: str) -> datetime | None:
    try:
        moment = _read(text, order)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=None, microsecond=0) if moment and 1900 < moment.year < 2200 else None


def _read(text: str, order: str) -> datetime | None:
    if match := _SHORT_FIRST.fullmatch(text):
        parts = dict(zip(order, match.groups(), strict=False))
        if len(parts["d"]) > 2:
            return None
        text = f"{parts['y'].rjust(4, '_').replace('__', '20')}-{parts['m']}-{parts['d']}{match[4]}"
    elif re.fullmatch(r"\d{5}(\.\d+)?", text):
        return _EXCEL_EPOCH + timedelta(days=float(text))
    elif re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", text):  # Unix seconds or milliseconds
        return datetime.fromtimestamp(int(text[:10]), _CHINA)
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        text = re.sub(r"[年月]\s*", "-", re.sub("[日号秒]|星期.|周.", " ", text))
        text = re.sub(
            r"(上午|下午)\s*([\d:]+)",
            lambda m: m[2] + (" am" if m[1] == "上午" else " pm"),
            re.sub("[时点分]", ":", text),
        )
        text = text.strip("-: ")
    if (match := re.match(r"\d{4}[-/.](\d+)", text)) and int(match[1]) > 12:
        return None  # dateutil would swap month and day
    # dateutil fills in what a text lacks, so a year or month that follows the default was not in the text.
    first, second = (parser.parse(text, default=datetime(n, n, 1), ignoretz=True) for n in (1, 3))
    return first if first == second else None
