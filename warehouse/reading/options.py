"""What a user says about their files where the files do not speak for themselves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from warehouse.errors import InputError

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadOptions:
    """One set of options serves all the files of a command. Each applies only to the files that it fits.

    `columns` maps a field (`title`, `catalog.title`, `jd.csv.title`) to a header, to a position counted from 1,
    or to "" to leave the field unread.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    _fitted: set[tuple[str, str]] = field(default_factory=set, init=False, repr=False, compare=False)

    def mark_used(self, option: Literal["column", "sheet"], key: str) -> None:
        self._fitted.add((option, key))

    def check_used(self) -> None:
        """Refuse a column or a sheet that fitted none of the files read with these options."""
        for key, column in self.columns.items():
            if ("column", key) not in self._fitted:
                name = key.rpartition(".")[2]
                raise InputError(
                    f"--column {key}={column} fits none of the files. Check the field and the column, "
                    f"or name the file that it is for: --column FILENAME.{name}={column}."
                )
        if self.sheet is not None and ("sheet", self.sheet) not in self._fitted:
            raise InputError(f"No workbook has a sheet named {self.sheet}. Correct --sheet or leave it out.")


NO_OPTIONS = ReadOptions()
