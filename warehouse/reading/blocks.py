"""What every format is read into: some rows, with the cells of each chosen field still as the file has them."""

from dataclasses import dataclass

import pyarrow as pa

ABOVE_HEADER = "above the header"
UNDER_HEADER = "continues the header"
REPEATED_HEADER = "repeats the header"
OTHER_SHEET = "sheet of something else"
LAYOUT_REASONS = [ABOVE_HEADER, UNDER_HEADER, REPEATED_HEADER, OTHER_SHEET]  # these do not count against a file


@dataclass(frozen=True)
class Block:
    file: str
    lines: pa.Array
    cells: dict[str, pa.Array]  # by field
    text: pa.Array  # the whole row, for rejects
    faults: pa.Array  # why the row cannot be used; null where it can
