"""Read every sheet of an xlsx or xls workbook that holds the wanted columns."""

import io
import logging
from collections.abc import Iterator
from itertools import islice, product
from zipfile import BadZipFile

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from warehouse.errors import InputError
from warehouse.reading.blocks import OTHER_SHEET, Block
from warehouse.reading.columns import HEADER_ROWS, ColumnChooser, MissingColumnError
from warehouse.reading.grid import NumberedRow, grid_blocks, is_filled
from warehouse.reading.streams import open_bytes
from warehouse.reading.xlsx import Notes, Place, inspect_xlsx

logger = logging.getLogger(__name__)

MAX_WORKBOOK_BYTES = 200 << 20
_EXACT_DIGITS = 15  # Excel rounds longer numbers


def workbook_blocks(chooser: ColumnChooser) -> Iterator[Block]:
    sheets, notes = _load_sheets(chooser)
    heads = {name: [row for _, row in islice(_rows(sheet, {}), HEADER_ROWS)] for name, sheet in sheets.items()}
    filled = [name for name, head in heads.items() if head]
    # Once a sheet has the header, sheets without it hold something else and no columns are guessed for them.
    headed = [n for n in filled if (at := chooser.find_header(heads[n])) is not None and chooser.fits(heads[n][at])]
    largest = max(filled, key=lambda name: sheets[name].height, default=None)
    candidates = headed or [name for name in filled if name == largest or sheets[name].width > 1]
    errors = []
    for name in filled:
        file = f"{chooser.path}#{name}" if len(filled) > 1 else str(chooser.path)
        try:
            if name in candidates:
                yield from grid_blocks(file, _rows(sheets[name], notes[name].shown), chooser, notes[name].links)
                continue
        except MissingColumnError as error:
            errors.append(error)
        logger.info("%s: left out, as it lacks the columns", file)
        yield Block(file, pa.array([1]), {}, pa.array(["\t".join(heads[name][0])]), pa.array([OTHER_SHEET]))
    if errors and len(errors) == len(candidates):
        raise errors[0]


def _load_sheets(chooser: ColumnChooser) -> tuple[dict[str, CalamineSheet], dict[str, Notes]]:
    path = chooser.path
    with open_bytes(path) as file:
        content = file.read(MAX_WORKBOOK_BYTES + 1)
    if len(content) > MAX_WORKBOOK_BYTES:
        raise InputError(f"{path} is a workbook of over {MAX_WORKBOOK_BYTES >> 20} MB. Save it as CSV.")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        is_xlsx = b"xl/workbook.xml" in content  # the names in a zip archive are not compressed
        notes = inspect_xlsx(content, path) if is_xlsx else {}
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=True, load_hyperlinks=is_xlsx)
            for name in _sheet_names(book, chooser)
        }
    except (CalamineError, BadZipFile) as error:
        raise InputError(
            f"{path} does not open as a workbook ({error}). Unpack it if it is a zip archive, "
            "or save it again as xlsx or CSV with no password."
        ) from error
    for name, sheet in sheets.items():
        links = notes.setdefault(name, Notes()).links
        for link in sheet.hyperlinks if is_xlsx else ():
            (top, left), (bottom, right) = link.range
            lines = range(top + 1, min(bottom, sheet.total_height) + 2)
            if link.target:
                links.update(dict.fromkeys(product(lines, range(left, min(right, sheet.total_width) + 1)), link.target))
    return sheets, notes


def _sheet_names(book: CalamineWorkbook, chooser: ColumnChooser) -> Iterator[str]:
    if (wanted := chooser.options.sheet) is not None and wanted in book.sheet_names:
        chooser.options.mark_used("sheet", wanted)
        yield wanted
        return
    for sheet in book.sheets_metadata:
        if sheet.visible != SheetVisibleEnum.Visible:
            logger.info("%s: left out the hidden sheet %s; --sheet reads it", chooser.path, sheet.name)
        elif sheet.typ == SheetTypeEnum.WorkSheet:
            yield sheet.name


def _rows(sheet: CalamineSheet, shown: dict[Place, str]) -> Iterator[NumberedRow]:
    if not sheet.height:
        return
    # Cells merged down a column, such as one title beside several copies, hold their value in every row.
    spans = {top: bottom for top, (bottom, _) in sheet.merged_cell_ranges or ()}
    left = sheet.start[1] if sheet.start else 0
    carried: dict[int, tuple[int, str]] = {}
    for index, values in enumerate(sheet.iter_rows()):
        row = [value if type(value) is str else _as_text(value) for value in values]
        if shown:
            row = [shown.get((index + 1, left + at), cell) for at, cell in enumerate(row)]
        filled = is_filled(row)
        for at in range(len(row)) if spans else ():
            if (index, left + at) in spans:
                carried[at] = spans[index, left + at], row[at]
            elif at in carried and index <= carried[at][0]:
                row[at] = carried[at][1]
        if filled:
            yield index + 1, [""] * left + row


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.{_EXACT_DIGITS}G}"
    return str(value)
