from datetime import date

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions
from warehouse.reading.values import parse_counts, parse_dates, parse_prices


def parse(parser, *cells, **options):
    rows = pa.table({"value": pa.array(cells, pa.string()), "file": ["a.csv"] * len(cells), "line": range(len(cells))})
    return parser(rows, "value", ReadOptions(**options)).to_pylist()


@pytest.mark.parametrize(
    ("cell", "price"),
    [
        ("¥1,299.50", 1299.5),
        ("￥５９", 59),
        ("1,299元", 1299),
        ("1.299,50 €", 1299.5),
        ("1 299,5", 1299.5),
        ("1.2万", 12000),
        ("券后价：39.9元起", 39.9),
        ("89.00-129.00", 89),
        ("['¥1,080.00', '¥96.50', '']", 96.5),
        ("['¥45.00-70.00', '¥52.00']", 45),
        ("[120,110.5]", 110.5),
        ("0", 0),
        ("-1.00", None),
        ("满300减30", None),
        ("面议", None),
        ("[]", None),
        ("1e999", None),
        (None, None),
    ],
)
def test_prices(cell, price):
    assert parse(parse_prices, cell) == [price]


def test_the_column_settles_a_doubtful_separator_or_the_user_does():
    assert parse(parse_prices, "1.299", "9,90") == [1299, 9.9]
    assert parse(parse_prices, "1.299", "9.90", decimal="comma") == [1.299, 9.9]
    assert parse(parse_prices, "1.299", decimal="comma") == [1299]
    with pytest.raises(InputError, match=r"a\.csv, line 1: the value 1\.299 .* --decimal"):
        parse(parse_prices, "59", "1.299")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(0, 10**10), st.sampled_from(["{:.2f}", "¥{:,.2f}", "{:,.2f} 元"]))
def test_a_formatted_price_reads_back(cents, style):
    assert parse(parse_prices, style.format(cents / 100)) == [cents / 100]


@pytest.mark.parametrize(
    ("cell", "count"),
    [
        ("1,200", 1200),
        ("12.0", 12),
        ("0", 0),
        ("已售3000+800+人种草", 3000),
        ("已售2万+97%好评", 20000),
        ("1.5万+人付款", 15000),
        ("月销 300", 300),
        ("25人看过", None),
        ("98%好评", None),
        ("已售98%", None),
        ("无", None),
    ],
)
def test_counts(cell, count):
    assert parse(parse_counts, cell) == [count]


def test_thousands_points_in_counts_differ_from_padded_decimals():
    assert parse(parse_counts, "12.000", "30") == [12000, 30]
    assert parse(parse_counts, "12.000", "30.000") == [12, 30]


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-03-25", "2024/3/25", "2024.3.25 14:05", "20240325", "2024年3月25日", "2024年3月25日 下午2:05"],
        *["25/03/2024", "3/25/2024", "25 Mar 2024", "2024-03-25T23:00:00+08:00", "45376", "1711339200000"],
    ],
)
def test_dates(cell):
    assert parse(parse_dates, cell) == [date(2024, 3, 25)]


@pytest.mark.parametrize("cell", ["昨天", "3月25日", "2024", "14:05", "2024-13-01", "2024-02-30", "0000-00-00"])
def test_what_is_not_a_whole_date_is_unknown(cell):
    assert parse(parse_dates, cell) == [None]


def test_day_and_month_are_never_guessed():
    assert parse(parse_dates, "01/02/2024", "25/02/2024")[0] == date(2024, 2, 1)
    assert parse(parse_dates, "01/02/2024", date_order="mdy") == [date(2024, 1, 2)]
    with pytest.raises(InputError, match=r"line 0: the value 01/02/2024 .* --date-order dmy or --date-order mdy\."):
        parse(parse_dates, "01/02/2024")
