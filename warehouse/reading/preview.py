"""A file's first rows and the columns that the reader would choose, for a person to correct before it is loaded."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from warehouse.inputs import OTHER
from warehouse.reading.columns import ColumnChooser, MissingColumnError
from warehouse.reading.fields import Fields, Rows, fold_header
from warehouse.reading.options import ReadOptions
from warehouse.reading.table import read_blocks

ROWS_SHOWN = 5
COLUMNS_SHOWN = 300
CELL_CHARACTERS = 100


@dataclass(frozen=True)
class FileColumn:
    header: str
    key: str  # what names it in `ReadOptions.columns`
    field: str | None  # what it is read as
    cells: list[str]


def preview_columns(path: Path, fields: Fields, options: ReadOptions) -> list[FileColumn]:
    """Return the columns of the first sheet that is read or, if none has the required fields, of the first sheet."""
    chooser = _Recorder(path, fields, options)
    with suppress(MissingColumnError):
        next((block for block in read_blocks(chooser) if block.cells), None)
    return chooser.columns


class _Recorder(ColumnChooser):
    def __init__(self, path: Path, fields: Fields, options: ReadOptions) -> None:
        super().__init__(path, fields, options)
        self.columns: list[FileColumn] = []
        self._lenient = ColumnChooser(path, replace(fields, required=()), options)

    def choose(
        self, label: str, header: Sequence[str], sample: Rows = (), earlier: dict[str, int] | None = None
    ) -> dict[str, int]:
        self.columns = self.columns or _columns(header, sample, self._lenient.choose(label, header, sample))
        chosen = super().choose(label, header, sample, earlier)
        self.columns = _columns(header, sample, chosen)
        return chosen

    def choose_without_header(self, label: str, rows: Rows, width: int) -> dict[str, int]:
        self.columns = self.columns or _columns([""] * width, rows, {})
        chosen = super().choose_without_header(label, rows, width)
        self.columns = _columns([""] * width, rows, chosen)
        return chosen


def _columns(header: Sequence[str], rows: Rows, chosen: dict[str, int]) -> list[FileColumn]:
    fields = {at: field for field, at in chosen.items() if not field.startswith(OTHER)}
    folded = list(map(fold_header, header))

    def column(at: int, name: str) -> FileColumn:
        is_named = folded[at] and not name.isdecimal() and folded.count(folded[at]) == 1
        cells = [row[at][:CELL_CHARACTERS] if at < len(row) else "" for row in rows[:ROWS_SHOWN]]
        return FileColumn(name, name if is_named else str(at + 1), fields.get(at), cells)

    return [column(at, name) for at, name in enumerate(header[:COLUMNS_SHOWN])]
