"""Turn rows of cells, from delimited text or a sheet, into blocks."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.reading.blocks import ABOVE_HEADER, REPEATED_HEADER, Block
from warehouse.reading.columns import ColumnChooser, holds_values, value_columns
from warehouse.reading.fields import Rows

SAMPLE_ROWS = 500
BLOCK_ROWS = 5_000

NumberedRow = tuple[int, list[str]]


def usual_width(rows: Rows) -> int:
    counts = Counter(len(row) for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def is_filled(row: list[str]) -> bool:
    return bool("".join(row).strip())


def grid_blocks(file: str, rows: Iterator[NumberedRow], chooser: ColumnChooser) -> Iterator[Block]:
    """Find the header among `rows`, none of which is blank, and yield them all but the header itself."""
    head = list(islice(rows, SAMPLE_ROWS))
    if not head:
        return
    sample = [cells for _, cells in head]
    width = usual_width(sample)
    numeric = value_columns(sample[1:], width)
    at = chooser.find_header(sample)
    if at is None and _is_unknown_header(sample[0], width, numeric):
        at = 0
    header_line, header = (0, []) if at is None else head.pop(at)
    chosen = chooser.choose(file, header) if header else chooser.choose_without_header(file, sample, width)
    rows = chain(head, rows)
    while True:
        batch = list(islice(rows, BLOCK_ROWS))
        lines = pa.array([line for line, _ in batch], pa.int64())
        cells = pa.array([row for _, row in batch], pa.list_(pa.string()))
        faults = pc.coalesce(
            pc.if_else(pc.less(lines, header_line), ABOVE_HEADER, None),
            pc.if_else(_repeats_header(cells, header, chosen), REPEATED_HEADER, None),
            pc.if_else(_overflows(cells, len(header) or width, numeric), "more cells than columns", None),
        )
        columns = {field: _column(cells, position) for field, position in chosen.items()}
        yield Block(file, lines, columns, pc.binary_join(cells, "\t"), faults)
        if len(batch) < BLOCK_ROWS:
            return


def _is_unknown_header(row: list[str], width: int, numeric: list[int]) -> bool:
    return len(row) == width and not holds_values(row) and any(row[at].strip() for at in numeric)


def _repeats_header(cells: pa.ListArray, header: list[str], chosen: dict[str, int]) -> pa.Array:
    repeats = pa.repeat(bool(header and chosen), len(cells))
    for at in chosen.values() if header else ():
        names = pc.utf8_trim(_column(cells, at), ' "\ufeff')  # files joined end to end keep their byte-order marks
        repeats = pc.and_(repeats, pc.equal(names, header[at].strip()))
    return repeats


def _overflows(cells: pa.ListArray, width: int, numeric: list[int]) -> pa.Array:
    """Mark rows that an unquoted delimiter has shifted: past the last column, or with words where numbers belong."""
    overflows = pc.not_equal(pc.utf8_trim_whitespace(pc.binary_join(pc.list_slice(cells, width), "")), "")
    longer = pc.greater(pc.list_value_length(cells), width)
    longer = pc.and_(longer, pc.less(pc.mean(longer), 0.5))  # unless a trailing delimiter is the file's habit
    for at in numeric if pc.any(longer).as_py() else ():
        words = pc.match_substring_regex(_column(cells, at), r"^\s*[^\s\d¥￥/h]")
        overflows = pc.or_kleene(overflows, pc.and_(longer, words))
    return overflows


def _column(cells: pa.ListArray, position: int) -> pa.Array:
    """Return each row's cell at `position`, or null where the row ends before it."""
    offsets = cells.offsets.to_numpy()
    wanted = offsets[:-1] + position
    return cells.values.take(pa.array(wanted, mask=wanted >= offsets[1:]))
