"""What an xlsx file says that calamine leaves out: far-flung cells, HYPERLINK formulas and zero-padded numbers."""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from warehouse.errors import InputError

Place = tuple[int, int]  # a line from 1, and a column from 0

MOST_BLANK_CELLS = 10_000_000  # calamine holds a sheet as a full rectangle, at 32 bytes a cell
_CHUNK_BYTES = 1 << 24
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)\d+"[^>/]*>')
_LAST_ROW = re.compile(rb'(?s).*<(?:\w+:)?c r="([A-Z]+(\d+))"[^>/]*>')
_PADDED = re.compile(rb'formatCode="00+[_ )]*"')
_FORMULA = re.compile(r'(?i)=\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]')


@dataclass(frozen=True)
class Notes:
    """The cells of one sheet that show or lead to something other than their value."""

    shown: dict[Place, str] = field(default_factory=dict)
    links: dict[Place, str] = field(default_factory=dict)


def inspect_xlsx(content: bytes, path: Path) -> dict[str, Notes]:
    """Refuse a workbook that would not fit in memory, and return the notes of each sheet that has any."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        formulas = [_scan(archive, name, path) for name in names if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]
        is_padded = "xl/styles.xml" in names and _PADDED.search(archive.read("xl/styles.xml"))
    return _notes(content) if is_padded or any(formulas) else {}


def _scan(archive: zipfile.ZipFile, name: str, path: Path) -> bool:
    """Check a sheet's extent, and tell whether it has HYPERLINK formulas."""
    cells, has_formulas, widest, lowest, height = 0, False, (0, ""), "", 0
    with archive.open(name) as sheet:
        while chunk := sheet.read(_CHUNK_BYTES):
            has_formulas |= b"HYPERLINK(" in chunk
            columns = _FILLED_CELL.findall(chunk)
            cells += len(columns)
            if columns and (last := _LAST_ROW.match(chunk)):
                lowest, height = last[1].decode(), int(last[2])
                column = max(set(columns), key=_column_number)
                place = re.findall(rb'c r="(%s\d+)"[^>/]*>' % column, chunk)[0]
                widest = max(widest, (_column_number(column), place.decode()))
    if widest[0] * height > max(MOST_BLANK_CELLS, 20 * cells):
        strays = " and ".join(dict.fromkeys([widest[1], lowest]))
        raise InputError(f"{path} has a sheet that reaches {strays}, far from its table. Clear any stray cell there.")
    return has_formulas


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _notes(content: bytes) -> dict[str, Notes]:
    import openpyxl  # ten times slower than calamine, so it reads only the workbooks that need it

    notes = {}
    with warnings.catch_warnings(action="ignore"):  # of the styles and extensions that it does not keep
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True).worksheets:
            sheet.reset_dimensions()
            notes[sheet.title] = found = Notes()
            for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
                place = cell.row, cell.column - 1
                if type(cell.value) is int and (zeros := re.fullmatch("(00+)[_ )]*", cell.number_format)):
                    found.shown[place] = str(cell.value).zfill(len(zeros[1]))
                elif isinstance(cell.value, str) and (link := _FORMULA.match(cell.value)):
                    found.links[place] = link[1]
    return notes
