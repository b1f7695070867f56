"""Turn rows of cells, from delimited text or a sheet, into blocks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from typing import cast

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.inputs import OTHER
from warehouse.reading.blocks import ABOVE_HEADER, REPEATED_HEADER, UNDER_HEADER, Block
from warehouse.reading.columns import HEADER_ROWS, SAMPLE_ROWS, ColumnChooser, holds_values, value_columns
from warehouse.reading.fields import Rows
from warehouse.reading.headers import whole_header

BLOCK_ROWS = 5_000

NumberedRow = tuple[int, list[str]]
NumberedRows = tuple[pa.Array, pa.ListArray]  # many at once, which may follow the first `SAMPLE_ROWS`


def usual_width(rows: Rows) -> int:
    counts = Counter(len(row) for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def is_filled(row: list[str]) -> bool:
    return bool("".join(row).strip())


def grid_blocks(
    file: str,
    rows: Iterator[NumberedRow | NumberedRows],
    chooser: ColumnChooser,
    links: Mapping[tuple[int, int], str] | None = None,
) -> Iterator[Block]:
    """Find the header among `rows`, none of which is blank, and yield them all but the header itself.

    `links` has the target of each hyperlink, by its line and position.
    """
    head = cast(list[NumberedRow], list(islice(rows, SAMPLE_ROWS)))
    if not head:
        return
    sample = [cells for _, cells in head]
    width = usual_width(sample)
    numeric = value_columns(sample[1:], width)
    at = chooser.find_header(sample)
    if not chooser.fields.names:
        at = _plain_header(sample, numeric)
    elif at is None and _is_unknown_header(sample[0], width, numeric):
        at = 0
    if at is None:
        header_line, last_line, header = 0, 0, list[str]()
        chosen = chooser.choose_without_header(file, sample, width)
    else:
        names, last = whole_header(sample, at, chooser)
        chosen = chooser.choose(file, names, sample[last + 1 :])
        last_line, (header_line, header) = head[last][0], head.pop(at)
        width = len(names)
    for lines, cells in _batches(chain(head, rows)) if head else [_as_arrays([])]:
        faults = pc.coalesce(
            pc.if_else(pc.less(lines, header_line), ABOVE_HEADER, None),
            pc.if_else(pc.less_equal(lines, last_line), UNDER_HEADER, None),
            pc.if_else(_repeats_header(cells, header, chosen), REPEATED_HEADER, None),
            pc.if_else(_overflows(cells, width, numeric), "more cells than columns", None),
        )
        columns = {field: _column(cells, position) for field, position in chosen.items()}
        if links:
            columns |= dict(_targets(lines.to_pylist(), columns, chosen, links, chooser))
        yield Block(file, lines, columns, pc.binary_join(cells, "\t"), faults)


def _targets(
    lines: list[int],
    columns: dict[str, pa.Array],
    chosen: dict[str, int],
    links: Mapping[tuple[int, int], str],
    chooser: ColumnChooser,
) -> Iterator[tuple[str, pa.Array]]:
    """A record with no column for its first kind of link may have it behind its name, or behind its id."""
    for field in chooser.fields.links:
        is_behind = field not in chosen and field == chooser.fields.links[0]
        places = [chosen[name] for name in (("title", "id") if is_behind else (field,)) if name in chosen]
        targets = [pa.array([links.get((line, at)) for line in lines], pa.string()) for at in places]
        if targets:
            yield field, pc.coalesce(*targets, *([] if is_behind else [columns[field]]))


def _batches(rows: Iterator[NumberedRow | NumberedRows]) -> Iterator[NumberedRows]:
    for are_single, group in groupby(rows, lambda row: isinstance(row[0], int)):
        if are_single:
            while batch := list(islice(group, BLOCK_ROWS)):
                yield _as_arrays(batch)
        else:
            yield from group


def _as_arrays(rows: Sequence[NumberedRow]) -> NumberedRows:
    return pa.array([line for line, _ in rows], pa.int64()), pa.array([row for _, row in rows], pa.list_(pa.string()))


def _is_unknown_header(row: list[str], width: int, numeric: list[int]) -> bool:
    return len(row) == width and not holds_values(row) and any(row[at].strip() for at in numeric)


def _plain_header(rows: Rows, numeric: list[int]) -> int | None:
    """With no names to look for, the header is the first row that is mostly filled, unless it is like the rest."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:HEADER_ROWS]]
    at = next(at for at, count in enumerate(filled) if 2 * count > max(filled))
    cells = [rows[at][column] for column in numeric if column < len(rows[at])]
    return None if cells and all(holds_values([cell]) for cell in cells) else at


def _repeats_header(cells: pa.ListArray, header: list[str], chosen: dict[str, int]) -> pa.Array:
    named = [at for field, at in chosen.items() if at < len(header) and not field.startswith(OTHER)]
    named = named or [at for at in chosen.values() if at < len(header)]
    repeats = pa.repeat(bool(named), len(cells))
    for at in named:
        names = pc.utf8_trim(_column(cells, at), ' "\ufeff')  # files joined end to end keep their byte-order marks
        repeats = pc.and_(repeats, pc.equal(names, header[at].strip()))
        if not repeats.true_count:
            break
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
