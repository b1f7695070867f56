"""Headers of more than one row: groups above their columns, a second language, and instructions for filling in."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from warehouse.reading.columns import ColumnChooser, holds_values, value_columns
from warehouse.reading.fields import Rows

MOST_EXTRA_ROWS = 5
LONGEST_NAME = 20  # characters
_INSTRUCTION = re.compile(
    r"(?i)^\W*((非|条件)?必填|[选必]填|必选|请(填写|输入|选择|勿[修删更])|不[可能要](修改|为空|重复|编辑)|填写|单位[:：]"
    r"|(required|optional|mandatory)\s*($|[,.:;|(-]))|(最多|最长|不超过|不得超过|限)\d+个?(汉?字|位)|保留.位小数"
    r"|max(imum|\.)? \d+ char"
)
_EXAMPLE = re.compile(r"(?i)\W*(([示样举范]?例|例如|如|example|e\.g\.)\s*[:：)）】\]]|[示样]例(数据|行)?$)")


def whole_header(rows: Rows, at: int, chooser: ColumnChooser) -> tuple[list[str], int]:
    """Return the columns' names, given the row that names most of them, and the index of the header's last row."""
    header, last = list(rows[at]), at
    for below in range(at + 1, min(at + 1 + MOST_EXTRA_ROWS, len(rows) - 1)):
        row = rows[below]
        if list(row) == list(rows[at]):
            break
        if _continues(header, row, rows[below + 1 :], chooser) and not _instructs(row):
            header = _joined(header, row)
        elif not _instructs(row):
            break
        last = below
    if at and sum(map(bool, rows[at - 1])) > 1 and not holds_values(rows[at - 1]) and not _instructs(rows[at - 1]):
        grouped = _joined(rows[at - 1], header)
        if chooser.header_score(grouped) > chooser.header_score(header):
            header = grouped
    return header, last


def _instructs(row: Sequence[str]) -> bool:
    """A row with a number is a product, unless it calls itself an example."""
    cells = [cell for cell in row if cell.strip()]
    if cells and _EXAMPLE.match(cells[0]) and len(row) > 1:
        return True
    marked = sum(bool(_INSTRUCTION.search(cell) or _EXAMPLE.match(cell)) for cell in cells)
    return len(row) > 1 and not holds_values(row) and 3 * marked >= len(cells) and marked > 0


def _continues(header: list[str], row: Sequence[str], body: Rows, chooser: ColumnChooser) -> bool:
    """Tell whether a row holds further names: the same fields in other words, or the columns of a merged group."""
    if holds_values(row) or len(row) < 2:
        return False
    is_complete, named = chooser.header_score(row)
    has_numbers = any(row[at].strip() for at in value_columns(body, len(row)))
    if is_complete and named > 1 and (has_numbers or chooser.fields.required):
        return True
    pairs = [(upper.strip(), lower.strip()) for upper, lower in zip_longest(header, row, fillvalue="")]
    is_grouped = any(lower and upper in ("", left) for (left, _), (upper, lower) in pairwise(pairs))
    spans_both = any(upper and lower in ("", upper) for upper, lower in pairs)
    return has_numbers and is_grouped and spans_both and all(len(lower) <= LONGEST_NAME for _, lower in pairs)


def _joined(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """Return `价格(售价)` for 售价 under 价格. A merged cell has its text in its first column alone."""
    names, group = [], ""
    for above, below in zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue=""):
        group = above or group
        names.append(f"{group}({below})" if group and below and group != below else below or above)
        if not below or below == above:
            group = ""
    return names
