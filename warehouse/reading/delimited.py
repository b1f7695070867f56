"""Read CSV, TSV and plain lines, so that a stray quote never swallows the rows after it."""

import csv
import io
import re
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice

import numpy as np
import pyarrow as pa

from warehouse.reading.blocks import Block
from warehouse.reading.columns import HEADER_ROWS, SAMPLE_ROWS, ColumnChooser, holds_values
from warehouse.reading.grid import NumberedRow, NumberedRows, grid_blocks, is_filled, usual_width
from warehouse.reading.regular import split_regular
from warehouse.reading.streams import MAX_LINE_CHARACTERS, open_text, plain_suffix, read_ahead, read_chunks

DELIMITERS = "\t,;|"
ONE_COLUMN = "\x1f"  # a delimiter that no line holds
CHUNK_CHARACTERS = 1 << 20
_REGULAR_SHARE = 0.6


def delimited_blocks(head: str, chooser: ColumnChooser) -> Iterator[Block]:
    path = chooser.path
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    is_csv = plain_suffix(path) == ".csv"
    delimiter, width = _find_delimiter(head, chooser, is_csv)
    with open_text(path, chooser.options) as stream:
        chunks = read_chunks(stream, path, CHUNK_CHARACTERS)
        with closing(_split_chunks(chunks, delimiter, width if width > 1 or not is_csv else 0)) as rows:
            yield from grid_blocks(str(path), rows, chooser)


def _find_delimiter(head: str, chooser: ColumnChooser, is_csv: bool) -> tuple[str, int]:
    """Return the delimiter under which a header shows, or else the rows are regular, and the number of columns."""
    ranked: list[tuple[tuple[bool, int], float, str, int]] = []
    for delimiter in (ONE_COLUMN, *DELIMITERS):
        rows = [row for _, row in islice(_split_rows(_Lines(head, iter(())), delimiter, 0), 2 * HEADER_ROWS)]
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


class _Lines:
    """The lines of one chunk, and of the chunks after it if a quoted cell runs on into them."""

    def __init__(self, chunk: str, following: Iterator[str], number: int = 1) -> None:
        self.waiting, self.number, self._following = deque(io.StringIO(chunk)), number, following

    def take(self) -> str:
        if not self.waiting:
            self.waiting.extend(io.StringIO(next(self._following, "")))
        return self.waiting.popleft() if self.waiting else ""


def _split_chunks(chunks: Iterator[str], delimiter: str, width: int) -> Generator[NumberedRow | NumberedRows]:
    """Yield what `_split_rows` would for the whole text. Arrow splits the chunks in which there is nothing to mend."""
    number, count = 1, 0
    tried = read_ahead((chunk, split_regular(chunk, delimiter, width or 1)) for chunk in chunks)
    for chunk, cells in tried:
        if cells is not None and count >= SAMPLE_ROWS:
            yield pa.array(np.arange(number, number + len(cells))), cells
            number += len(cells)
            continue
        source = _Lines(chunk, (chunk for chunk, _ in tried), number)
        for row in _split_rows(source, delimiter, width):
            count += 1
            yield row
        number = source.number


def _split_rows(source: _Lines, delimiter: str, width: int) -> Iterator[NumberedRow]:
    """Yield each row that is not blank. Quotes that do not work as CSV quoting are kept as text."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := source.take():
            taken.append(line)
            yield line

    def start_reader() -> Iterator[list[str]]:
        return csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=True)

    reader = start_reader()
    while source.waiting:
        try:
            row = next(reader)
            stray = len(taken) > 1 and _are_whole_rows(taken, delimiter, width)
        except csv.Error:
            stray = True
        if stray:
            source.waiting.extendleft(reversed(taken[1:]))
            del taken[1:]
            row = _split_loosely(taken[0].rstrip("\n"), delimiter)
            reader = start_reader()
        if is_filled(row):
            yield source.number, row
        source.number += len(taken)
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
