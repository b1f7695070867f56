"""Read what a catalog says about whether its products can be bought."""

import logging
import re
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.inputs import UNKNOWN
from warehouse.reading.fields import fold_header
from warehouse.reading.options import ReadOptions
from warehouse.reading.values import Column, parse_counts
from warehouse.resources import shipped_toml

logger = logging.getLogger(__name__)


def read_availability(rows: pa.Table, options: ReadOptions) -> dict[str, Column]:
    """Return the `stock`, `listed`, `in_stock` and `deleted` of one file's rows, as `UPDATES` has them.

    Where columns disagree the product is not on sale: 出售中 with a stock of 0 is sold out.
    """
    says = _statements(rows)
    is_oversold = pc.match_substring_regex(rows["stock"], r"^-\d[\d,.]*$")
    counts = pc.if_else(is_oversold, "0", rows["stock"])
    is_worded = pc.match_substring_regex(counts, r"^\D+$")
    stock = parse_counts(
        rows.select(["file"]).append_column("stock", pc.if_else(is_worded, None, counts)), "stock", options
    )
    has_stock, is_counted = rows["stock"].is_valid().to_numpy(), stock.is_valid().to_numpy()
    is_orderable = says["orderable"] | (says["unlimited"] & has_stock)
    # `UNKNOWN` leaves it to the count, and so ends an earlier 售罄.
    in_stock = _first(
        [says["sold_out"], is_orderable, is_counted, says["in_stock"], has_stock | says["listed"]],
        [0, 1, UNKNOWN, 1, UNKNOWN],
    )
    return {
        "stock": pc.if_else(has_stock, stock.fill_null(UNKNOWN), None),
        "listed": _first([says["delisted"], says["listed"]], [0, 1]).cast(pa.bool_()),
        "in_stock": in_stock,
        "deleted": pa.array(says["deleted"]),
    }


def _first(conditions: list[np.ndarray], values: list[int]) -> pa.Array:
    return pa.array(np.select(conditions, values), pa.int8(), mask=~np.logical_or.reduce(conditions))


def _statements(rows: pa.Table) -> dict[str, np.ndarray]:
    """Mark, for each statement of availability.toml, the rows in which some column makes it."""
    says = defaultdict[str, np.ndarray](lambda: np.zeros(len(rows), bool))
    for field in shipped_toml(__package__, "availability.toml")["fields"]:
        cells = defaultdict[str | None, list[str]](list)
        for cell in pc.unique(rows[field]).drop_null().to_pylist():
            cells[None if field == "stock" and cell.isdecimal() else _statement(field, cell)].append(cell)
        if field in ("status", "listed", "in_stock") and (unread := cells.get(None)):
            logger.warning(
                "%s: cannot tell from the %s %s whether a product is on sale, so it changes nothing. If 1 means "
                "on sale and 0 not, name the column with --column listed=HEADER.",
                *(rows["file"][0], field, ", ".join(cell[:20] for cell in unread[:5])),
            )
        for statement in filter(None, cells):
            says[statement] |= pc.is_in(rows[field], pa.array(cells[statement])).to_numpy()
    return says


def _statement(field: str, cell: str) -> str | None:
    rules = shipped_toml(__package__, "availability.toml")
    for answer, spellings in rules["answers"].items():
        if cell.casefold() in spellings and (field != "stock" or cell.isalpha()):
            return rules["fields"]["in_stock" if field == "stock" else field].get(answer)
    if field in ("backorder", "counted") or cell in rules["fields"][field]:
        return rules["fields"][field].get(cell)
    text = fold_header(cell)
    if re.search(rules["undoing"], text):
        text = "listed"
    found = next((statement for statement, words in rules["words"].items() if re.search(words, text)), None)
    # A column of actions may hold the text of a page's buttons, such as 编辑 下架.
    return found if field not in ("action", "deleted") or found == "deleted" else None
