"""Turn rows of cells, from delimited text or a sheet, into blocks."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.reading.blocks import ABOVE_HEADER, REPEATED_HEADER, Block
from warehouse.reading.columns import ColumnChooser
from warehouse.reading.fields import Rows

SAMPLE_ROWS = 500
BLOCK_ROWS = 10_000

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
    at = chooser.find_header(sample)
    if at is None:
        header, header_line, width = [], 0, usual_width(sample)
        chosen = chooser.choose_without_header(file, sample, width)
    else:
        header_line, header = head.pop(at)
        chosen, width = chooser.choose(file, header), len(header)
    rows = chain(head, rows)
    while True:
        batch = list(islice(rows, BLOCK_ROWS))
        lines = pa.array([line for line, _ in batch], pa.int64())
        cells = pa.array([row for _, row in batch], pa.list_(pa.string()))
        columns = {field: _column(cells, position) for field, position in chosen.items()}
        repeats = np.full(len(batch), bool(header))
        for field, position in chosen.items() if header else ():
            name = pc.utf8_trim(columns[field], " \ufeff")  # files joined end to end keep their marks
            repeats &= pc.equal(name, header[position].strip()).fill_null(False).to_numpy(zero_copy_only=False)
        surplus = pc.utf8_trim_whitespace(pc.binary_join(pc.list_slice(cells, width), ""))
        faults = pc.case_when(
            pc.make_struct(pc.less(lines, header_line), repeats, pc.not_equal(surplus, ""), field_names=list("abc")),
            ABOVE_HEADER,
            REPEATED_HEADER,
            "more cells than columns",
        )
        yield Block(file, lines, columns, pc.binary_join(cells, "\t"), faults)
        if len(batch) < BLOCK_ROWS:
            return


def _column(cells: pa.ListArray, position: int) -> pa.Array:
    """Return each row's cell at `position`, or null where the row ends before it."""
    offsets = cells.offsets.to_numpy()
    wanted = offsets[:-1] + position
    return cells.values.take(pa.array(wanted, mask=wanted >= offsets[1:]))
