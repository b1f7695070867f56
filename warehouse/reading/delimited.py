"""Read CSV, TSV and plain lines, so that a stray quote never swallows the rows after it."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from warehouse.reading.blocks import Block
from warehouse.reading.columns import HEADER_ROWS, ColumnChooser, holds_values
from warehouse.reading.grid import NumberedRow, grid_blocks, is_filled, usual_width
from warehouse.reading.streams import MAX_LINE_CHARACTERS, open_text, plain_suffix, read_lines

DELIMITERS = "\t,;|"
ONE_COLUMN = "\x1f"  # a delimiter that no line holds
_REGULAR_SHARE = 0.6


def delimited_blocks(head: str, chooser: ColumnChooser) -> Iterator[Block]:
    path = chooser.path
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    is_csv = plain_suffix(path) == ".csv"
    delimiter, width = _find_delimiter(head, chooser, is_csv)
    with open_text(path, chooser.options) as stream:
        rows = _split_rows(read_lines(stream, path), delimiter, width if width > 1 or not is_csv else 0)
        yield from grid_blocks(str(path), rows, chooser)


def _find_delimiter(head: str, chooser: ColumnChooser, is_csv: bool) -> tuple[str, int]:
    """Return the delimiter under which a header shows, or else the rows are regular, and the number of columns."""
    ranked: list[tuple[tuple[bool, int], float, str, int]] = []
    for delimiter in (ONE_COLUMN, *DELIMITERS):
        rows = [row for _, row in islice(_split_rows(io.StringIO(head), delimiter, 0), 2 * HEADER_ROWS)]
        if (at := chooser.find_header(rows)) is not None:
            width = len(rows[at])
            if width > 1 or delimiter == ONE_COLUMN:
                ranked.append((chooser.header_score(rows[at]), width > 1, delimiter, width))
        elif (width := usual_width(rows)) > 1:
            share = sum(len(row) == width for row in rows) / len(rows)
            # Titles hold commas and bars too, so a plain text file is split at them only to set numbers apart.
            expected = delimiter == "\t" or ((is_csv or len(chooser.fields.required) > 1) and delimiter != "|")
            if share >= _REGULAR_SHARE and (expected or sum(map(holds_values, rows)) >= _REGULAR_SHARE * len(rows)):
                ranked.append(((False, 0), share + (delimiter != ",") / 100, delimiter, width))
    return max(ranked)[2:] if ranked else (ONE_COLUMN, 1)


def _split_rows(source: Iterator[str], delimiter: str, width: int) -> Iterator[NumberedRow]:
    """Yield each row that is not blank. Quotes that do not work as CSV quoting are kept as text."""
    put_back: deque[str] = deque()
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(source, ""):
            taken.append(line)
            yield line

    def start_reader() -> Iterator[list[str]]:
        return csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=True)

    reader, number = start_reader(), 1
    while True:
        try:
            row = next(reader, None)
            stray = len(taken) > 1 and _are_whole_rows(taken, delimiter, width)
        except csv.Error:
            stray = True
        if stray:
            put_back.extendleft(reversed(taken[1:]))
            del taken[1:]
            row = _split_loosely(taken[0].rstrip("\n"), delimiter)
            reader = start_reader()
        if row is None:
            return
        if is_filled(row):
            yield number, row
        number += len(taken)
        taken.clear()


def _are_whole_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Tell two stray quotes some rows apart from one quoted cell with line breaks, which may well hold a comma."""
    conclusive = delimiter in ("\t", ONE_COLUMN) or min(len(lines), width) > 2
    return conclusive and all(line.count(delimiter) == width - 1 for line in lines)


def _split_loosely(line: str, delimiter: str) -> list[str]:
    """Split one line, honouring only the quotes that enclose a whole cell."""
    mark = re.escape(delimiter)
    cells = re.findall(rf'(?: *"((?:[^"]|"")*+)" *|([^{mark}]*)){mark}', line + delimiter)
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]
