"""Read reports of how often each text was shown and clicked."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError
from warehouse.inputs import Sifted
from warehouse.reading.fields import Fields
from warehouse.reading.options import NO_OPTIONS, ReadOptions
from warehouse.reading.product_rows import is_footer
from warehouse.reading.sifting import reject, split_by_file, with_columns
from warehouse.reading.table import read_table
from warehouse.reading.values import parse_counts

logger = logging.getLogger(__name__)

MAX_AD_CHARACTERS = 1_000
MAX_ADS = 300_000
DOUBTFUL_RATES = (0.08, 0.2)  # a mean between these is as likely a search ad's share as a banner's percentage
SHOWN = ["test", "image", "headline", "body"]
# A search ad comes in several lines: how many there may be, and the headers of those after the first.
LINES = {
    "headline": (15, ["headline {}", "标题{}", "广告标题{}", "title {}"]),
    "body": (4, ["创意描述{}", "描述{}", "广告内容描述{}", "description {}", "description line {}"]),
}

_ROUNDED = r"^(?:\d(?:\.\d+[Ee]\+?|[Ee]\+)\d+|\d{15}0{3,})$"  # a spreadsheet keeps 15 digits of a number
_NOT_WHOLE = r"[%％]|^\d*[.,](?:[1-9]\d?|0[1-9]|\d{3,}[1-9])$"  # three decimals may be thousands


def click_fields() -> Fields:
    fields = Fields.load(__package__, "impressions.toml")
    lines = {
        f"{part}_{number}": [header.format(number) for header in headers]
        for part, (most, headers) in LINES.items()
        for number in range(2, most + 1)
    }
    return replace(fields, names={**fields.names, **lines})


def with_whole_texts(rows: pa.Table) -> pa.Table:
    """Join the lines of each `headline` and of each `body`, which is blank where there is none."""
    lines = {part: [part, *(f"{part}_{number}" for number in range(2, most + 1))] for part, (most, _) in LINES.items()}
    return with_columns(rows, **{part: _joined(rows, names, " ") for part, names in lines.items()})


def read_impressions(paths: Sequence[Path], options: ReadOptions = NO_OPTIONS) -> Sifted:
    """Return a sorted row for each ad of each test: `SHOWN`, with its `impressions` and `clicks` summed."""
    read = read_table(list(dict.fromkeys(paths)), click_fields(), options)
    read = reject(read, is_footer(read.rows["headline"]), "a total", "clicks", "headline")
    counted = (_counted(with_whole_texts(file), options) for file in split_by_file(read.rows))
    read = _without_faults(Sifted(pa.concat_tables(counted), read.rejects))
    rows = with_columns(read.rows, image=read.rows["image"].fill_null(""))
    ads = rows.group_by(SHOWN).aggregate([("impressions", "sum"), ("clicks", "sum")])
    ads = ads.rename_columns({"impressions_sum": "impressions", "clicks_sum": "clicks"})
    if len(ads) > MAX_ADS:
        raise InputError(f"The files hold {len(ads):,} different ads. Give up to {MAX_ADS:,}, such as the latest.")
    ads = ads.filter(pc.field("impressions") > 0).sort_by([(name, "ascending") for name in SHOWN])
    return Sifted(ads, read.rejects)


def _counted(rows: pa.Table, options: ReadOptions) -> pa.Table:
    """A blank test or campaign, as under a merged cell, continues the one above."""
    rows = with_columns(rows, **{name: pc.fill_null_forward(rows[name]) for name in ("campaign", "test", "test_name")})
    for name in ("impressions", "clicks"):
        if len(parts := rows.filter(pc.match_substring_regex(rows[name], _NOT_WHOLE))) > len(rows) / 4:
            raise InputError(
                f"The {name} in {parts['file'][0]} are not counts: line {parts['line'][0]} has {parts[name][0]}. "
                "Give whole numbers, or name a column of click-through rates with --column rate=HEADER."
            )
    impressions, clicks = (parse_counts(rows, name, options) for name in ("impressions", "clicks"))
    if rows["clicks"].null_count == len(rows) > 0:
        clicks = pc.round(pc.multiply(impressions, _rates(rows))).cast(pa.int64())
    rows = with_columns(
        rows, test=pc.if_else(_is_rounded(rows["test"]), pc.coalesce(rows["test_name"], rows["test"]), rows["test"])
    )
    is_rounded = pc.or_(_is_rounded(pc.coalesce(rows["test"], rows["campaign"])), _is_rounded(rows["image"]))
    test = _joined(rows, ("campaign", "test"), " / ")  # every campaign may have an "Ad group 1"
    return with_columns(rows, test=pc.if_else(is_rounded, None, test), impressions=impressions, clicks=clicks)


def _is_rounded(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.match_substring_regex(ids, _ROUNDED).fill_null(False)


def _rates(rows: pa.Table) -> pa.ChunkedArray:
    """Read `1.74%`, `1.74` or `0.0174`."""
    found = pc.struct_field(pc.extract_regex(rows["rate"], r"^(?P<rate>\d{1,3}(?:[.,]\d+)?) ?[%％]?$"), "rate")
    if found.null_count == len(rows):
        raise InputError(f"{rows['file'][0]} has no clicks. Name their column with --column clicks= or --column rate=.")
    rates = pc.replace_substring(found, ",", ".").cast(pa.float64())
    has_sign = pc.any(pc.match_substring_regex(rows["rate"], "[%％]")).as_py()
    mean, (least, most) = pc.mean(rates).as_py(), DOUBTFUL_RATES
    if not has_sign and least < mean <= most:
        raise InputError(
            f"The rates in {rows['file'][0]} average {mean:.2f}, which could be {mean:.0%} or {mean:.2f}%. "
            "Write them with a % sign, or give the clicks."
        )
    return pc.divide(rates, 100 if has_sign or mean > most else 1)


def _joined(rows: pa.Table, names: Sequence[str], gap: str) -> pa.ChunkedArray:
    cells = (pc.if_else(pc.equal(rows[name], "--"), None, rows[name]) for name in names)  # Google's empty cell
    parts = (pc.binary_join_element_wise(gap, cell, "").fill_null("") for cell in cells)
    return pc.utf8_slice_codeunits(pc.binary_join_element_wise(*parts, ""), len(gap))


def _without_faults(read: Sifted) -> Sifted:
    impressions, clicks = pc.field("impressions"), pc.field("clicks")
    longest = pc.max_element_wise(*(pc.utf8_length(pc.field(name)) for name in ("headline", "body")))
    faults = {
        "a spreadsheet has rounded the id of the test or image; export it as text": pc.field("test").is_null(),
        "the impressions are not a count": impressions.is_null(),
        "the clicks are not a count": clicks.is_null(),
        "more clicks than impressions": clicks > impressions,
        f"a text of over {MAX_AD_CHARACTERS:,} characters": longest > MAX_AD_CHARACTERS,
    }
    total = len(read.rows)
    for reason, fault in faults.items():
        lines = pa.array(np.arange(len(read.rows)))
        bad = read.rows.append_column("row", lines).filter(fault)
        if len(bad):
            place = f"{reason}, first in {bad['file'][0]} at line {bad['line'][0]}"
            read = reject(read, pc.is_in(lines, bad["row"].combine_chunks()), reason, "clicks", "headline")
            if 2 * len(read.rows) < total:
                raise InputError(f"Most rows are bad ({place}). Correct them, or choose the columns with --column.")
            logger.warning("%s rows are left out: %s", f"{len(bad):,}", place)
    return read
