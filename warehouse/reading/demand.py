"""Read what buyers search for and write: search-term reports, reviews and social notes."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError
from warehouse.inputs import DEMAND, SEARCH, Sifted
from warehouse.reading.columns import MissingColumnError, filled_cells, prose_size, value_columns
from warehouse.reading.fields import Fields, Rows
from warehouse.reading.grid import usual_width
from warehouse.reading.options import NO_OPTIONS, ReadOptions
from warehouse.reading.product_ids import stable_hash
from warehouse.reading.sifting import concatenate, reject, split_by_file, superseded, with_columns
from warehouse.reading.table import read_table
from warehouse.reading.values import parse_counts, parse_dates

LONGEST_TEXT = 5_000  # characters
_DATE = re.compile(r"\d{4}[-/年.]\d\d?(?:[-/月.]\d\d?)?\D.*|\d{4}[-/]\d\d?[-/]\d\d?")
_PERIOD_END = r"\s*(?:[~～|至到]|\s-\s)\s*\d{4}.*$"  # a report gives its week as 2024-06-03 ~ 2024-06-09
_RANGE_END = r"(\d\d\d|[万千\s])\s*[~～].*$"  # 生意参谋 gives 2500 ~ 5000; in 1~2万 the unit is shared
_COMPLAINT = r"^(?:[12](?:\.\d+)?(?:[星分]|\s.*)?|[一二两]星|差评|中评|negative)$"


def read_demand(paths: Sequence[Path], options: ReadOptions = NO_OPTIONS) -> Sifted:
    """Return `DEMAND` with unique ids. Rejects hold no text, which could be personal."""
    files = [_read_file(Path(path), options) for path in dict.fromkeys(paths)]
    read = concatenate([Sifted(DEMAND.empty_table()), *files])
    rows = read.rows.filter(pc.invert(superseded(read.rows["id"], np.arange(len(read.rows)))))
    return Sifted(rows, with_columns(read.rejects, text=pa.nulls(len(read.rejects), pa.string())))


def demand_fields() -> Fields:
    return replace(Fields.load(__package__, "demand.toml"), guess=_guess_columns)


def _read_file(path: Path, options: ReadOptions) -> Sifted:
    fields = demand_fields()
    try:
        read, is_search = read_table([path], fields, options), False
    except MissingColumnError:
        try:
            read, is_search = read_table([path], replace(fields, required=("phrase",)), options), True
        except MissingColumnError as error:
            raise InputError(f"{error} For reviews or notes, give text= in place of phrase=.") from None
    parse = _searches if is_search else _texts
    rows = pa.concat_tables(parse(_dated(sheet, options), options) for sheet in split_by_file(read.rows))
    read = Sifted(rows.select(DEMAND.names).cast(DEMAND), read.rejects)
    is_long = pc.greater(pc.utf8_length(rows["text"]), LONGEST_TEXT)
    return reject(read, is_long, f"over {LONGEST_TEXT} characters", "demand", "text")


def _dated(rows: pa.Table, options: ReadOptions) -> pa.Table:
    starts = with_columns(rows, date=pc.replace_substring_regex(rows["date"], _PERIOD_END, ""))
    return with_columns(rows, moment=rows["date"], date=parse_dates(starts, "date", options))


def _texts(rows: pa.Table, _: ReadOptions) -> pa.Table:
    text = pc.binary_join_element_wise(rows["heading"], rows["text"], "。", null_handling="skip")
    is_review = pc.or_(rows["product_id"].is_valid(), rows["stars"].is_valid())
    return with_columns(
        rows,
        id=_ids(text, rows["product_id"], rows["moment"]),
        kind=pc.if_else(is_review, "review", "note"),
        text=text,
        count=pa.repeat(1, len(rows)),
        complaint=pc.match_substring_regex(rows["stars"], _COMPLAINT, ignore_case=True).fill_null(False),
    )


def _searches(rows: pa.Table, options: ReadOptions) -> pa.Table:
    """Rows of one phrase and day add up, as those of a log or of a report by device do."""
    least = with_columns(rows, count=pc.replace_substring_regex(rows["count"], _RANGE_END, r"\1"))
    rows = with_columns(rows, text=rows["phrase"], count=parse_counts(least, "count", options).fill_null(1))
    totals = [("count", "sum"), ("file", "min"), ("line", "min")]
    rows = rows.group_by(["text", "date", "product_id"], use_threads=False).aggregate(totals)
    rows = rows.rename_columns({f"{name}_{how}": name for name, how in totals})
    # Without dates, next week's report must add to this one, and the same report again must not.
    report = hashlib.sha256(
        repr(sorted(zip(*rows.select(["text", "count"]).to_pydict().values(), strict=True))).encode()
    )
    period = rows["date"].cast(pa.string()).fill_null(report.hexdigest())
    return with_columns(
        rows,
        id=_ids(rows["text"], rows["product_id"], period),
        kind=pa.repeat(SEARCH, len(rows)),
        complaint=pa.repeat(False, len(rows)),
    )


def _ids(*columns: pa.ChunkedArray) -> pa.ChunkedArray:
    return stable_hash("d", pc.binary_join_element_wise(*columns, "\x1f", null_handling="replace"))


def _guess_columns(rows: Rows) -> dict[str, int]:
    """The wordiest column holds phrases, or texts if they are punctuated. Numbers that only rise are no counts."""
    width = usual_width(rows)
    cells = [filled_cells(rows, at) for at in range(width)]
    chinese = [[cell for cell in column if not cell.isascii()] for column in cells]
    words = max(range(width), key=lambda at: (prose_size(chinese[at]), prose_size(cells[at])))
    if not prose_size(cells[words]):
        return {}
    is_prose = mean(bool(re.search("[，。！？]", cell)) for cell in cells[words]) > 0.2
    found = {"text" if is_prose else "phrase": words}
    dates = [at for at in range(width) if cells[at] and all(map(_DATE.fullmatch, cells[at]))]
    numbers = [
        at for at in value_columns(rows, width) if all(cell.isdecimal() and len(cell) < 10 for cell in cells[at])
    ]
    counts = [at for at in numbers if len(cells[at]) < 3 or not (np.diff(list(map(int, cells[at]))) > 0).all()]
    return found | dict(zip(["date"], dates, strict=False)) | ({"count": counts[0]} if len(counts) == 1 else {})
