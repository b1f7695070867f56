"""Decide which row of a file is its header and which column holds each field."""

import logging
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from warehouse.errors import InputError
from warehouse.inputs import OTHER
from warehouse.plain import distinct_names
from warehouse.reading.fields import Fields, Rows, fold_header, split_remark
from warehouse.reading.options import ReadOptions

logger = logging.getLogger(__name__)

HEADER_ROWS = 30
SAMPLE_ROWS = 500
MAX_COLUMNS = 16_384
MAX_OTHER_COLUMNS = 300
LONGEST_HEADER = 200  # characters
NEARLY_EMPTY = 0.1  # of the cells that the fullest candidate for a field has
_NUMBER_OR_LINK = re.compile(r"\s*([¥￥]?\d[\d.,]*元?|(https?:)?//\S+)\s*")
_PROSE = re.compile("[一-鿿]|[A-Za-z] [A-Za-z]")


class MissingColumnError(InputError):
    """A file or a sheet lacks a required field."""


def holds_values(row: Sequence[str]) -> bool:
    """Tell whether a row has a number or a link, as rows do and headers do not."""
    return any(_NUMBER_OR_LINK.fullmatch(cell) for cell in row)


def value_columns(rows: Rows, width: int) -> list[int]:
    """Return the positions at which nearly every filled cell is a number or a link."""
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    marks = [[holds_values([cell]) for cell in cells if cell.strip()] for cells in columns]
    return [at for at, column in enumerate(marks) if sum(column) > 0.8 * len(column)]


def filled_cells(rows: Rows, at: int) -> list[str]:
    return [cell for row in rows if at < len(row) and (cell := row[at].strip()) not in ("", "-", "--", "NULL")]


def prose_size(cells: Sequence[str]) -> int:
    """Count the characters of the distinct cells that hold words, unlike numbers and codes."""
    return sum(len(cell) for cell in set(cells) if _PROSE.search(cell) and not holds_values([cell]))


class ColumnChooser:
    """Matches the columns of one file to the fields of an input, by the user's overrides and then by name."""

    def __init__(self, path: Path, fields: Fields, options: ReadOptions) -> None:
        self.path, self.fields, self.options = path, fields, options
        self.headers: dict[str, str] = {}  # of the fields that were chosen last
        self._ranks = {field: _ranks(field, names) for field, names in fields.names.items()}
        self._known = {name for ranks in self._ranks.values() for name in ranks}
        self._overrides = {  # the narrowest scope comes last and wins
            field: key
            for scope in ("", f"{fields.input}.", f"{path.name}.", f"{path}.")
            for field in fields.names
            if (key := scope + field) in options.columns
        }

    def fits(self, header: Sequence[str]) -> bool:
        return not self._missing(self._match(header)[0])

    def header_score(self, row: Sequence[str]) -> tuple[bool, int]:
        """Return whether the row names every required field, and how many fields it names."""
        named, _ = self._match(row, positions=False)
        complete = bool(named) and not self._missing(named)
        return complete, len(named) if complete or not holds_values(row) else 0

    def find_header(self, rows: Rows) -> int | None:
        """Return the index of the header among the first rows, if they have one."""
        scores = [self.header_score(row) for row in rows[:HEADER_ROWS]]
        best = max(scores, default=(False, 0))
        return scores.index(best) if best[1] else None

    def choose(
        self, label: str, header: Sequence[str], sample: Rows = (), earlier: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Return the position of each field that the header offers, keeping any `earlier` choices."""
        chosen, keys = self._match(header, sample)
        chosen |= {field: at for field, at in (earlier or {}).items() if field in self.fields.names}
        if missing := self._missing(chosen):
            shown = ", ".join(name[:30] for name in header[:40] if name.strip())
            likely = self._likely(missing, sample, [at for at in range(len(header)) if at not in chosen.values()])
            hints = {field: header[likely[field]].strip() if field in likely else "" for field in missing}
            example = " ".join(f"--column {field}={_quoted(name) or 'HEADER'}" for field, name in hints.items())
            raise MissingColumnError(
                f"{label} has no {' or '.join(missing)} column. Its columns are {shown}. Name one with {example}."
            )
        self.headers = {field: header[at] or f"column {at + 1}" for field, at in chosen.items()}
        self._accept(label, {field: name for field, name in self.headers.items() if field not in (earlier or {})}, keys)
        return chosen | self._others(label, header, chosen)

    def choose_without_header(self, label: str, rows: Rows, width: int) -> dict[str, int]:
        """Return the position of each field from the user's positions and from what the columns hold."""
        given, keys = self._match([""] * width)
        guessed = self.fields.guess(rows) if self.fields.guess else {}
        unscoped = {at for field, at in given.items() if field in self.fields.required and field in keys}
        if not self._missing(guessed) and unscoped & set(value_columns(rows, width)):
            given, keys = {}, []  # title=1 points at numbers here, so it was meant for another file
        unread = {field for field, key in self._overrides.items() if not self.options.columns[key]}
        read = self.fields.names.keys() - unread
        chosen = {field: at for field, at in guessed.items() if at not in given.values() and field in read}
        chosen |= given
        if missing := self._missing(chosen):
            first = next((row for row in rows if len(row) == width), rows[0])
            shown = ", ".join(f"{at}: {cell[:30]}" for at, cell in enumerate(first[:40], 1))
            likely = self._likely(missing, rows, [at for at in range(width) if at not in chosen.values()])
            hints = {field: likely[field] + 1 if field in likely else "POSITION" for field in missing}
            example = " ".join(f"--column {self.fields.input}.{field}={at}" for field, at in hints.items())
            raise MissingColumnError(
                f"{label} has no header that names a {missing[0]} column. It starts with {shown}. "
                f"Give the column's header or position, as in {example}."
            )
        self.headers = {field: f"column {at + 1}" for field, at in chosen.items()}
        self._accept(f"{label} (no header)", self.headers, keys)
        return chosen if self.fields.names else self._others(label, [f"column{at}" for at in range(width)], {})

    def _likely(self, missing: list[str], rows: Rows, free: list[int]) -> dict[str, int]:
        """Propose the wordiest of the free columns for the missing texts, or nothing where they are too few."""
        texts = [field for field in missing if field not in self.fields.measured and field != "id"]
        sizes = {at: size for at in free if (size := prose_size(filled_cells(rows, at)))}
        wordiest = sorted(sorted(sizes, key=lambda at: -sizes[at])[: len(texts)])
        return dict(zip(texts, wordiest, strict=True)) if len(wordiest) == len(texts) else {}

    def _others(self, label: str, header: Sequence[str], chosen: dict[str, int]) -> dict[str, int]:
        if self.fields.keeps_all_but is None:
            return {}
        taken = {chosen.get(field) for field in self.fields.keeps_all_but}
        kept = [at for at, name in enumerate(header) if name.strip() and at not in taken]
        if len(kept) > MAX_OTHER_COLUMNS:
            logger.warning("%s: only the first %d of its other columns are kept", label, MAX_OTHER_COLUMNS)
        names = distinct_names([" ".join(header[at].strip("\ufeff").split()) for at in kept[:MAX_OTHER_COLUMNS]])
        return {OTHER + name: at for name, at in zip(names, kept, strict=False)}

    def _accept(self, label: str, columns: dict[str, str], keys: list[str]) -> None:
        for key in keys:
            self.options.mark_used("column", key)
        if columns and self.fields.required:
            logger.info("%s: %s", label, ", ".join(f"{field} = {name}" for field, name in columns.items()))

    def _missing(self, chosen: dict[str, int]) -> list[str]:
        return [field for field in self.fields.required if field not in chosen]

    def _match(
        self, header: Sequence[str], sample: Rows = (), positions: bool = True
    ) -> tuple[dict[str, int], list[str]]:
        """Return the fields' positions and the overrides that had a part in them."""
        if len(header) > MAX_COLUMNS:
            raise InputError(f"{self.path} has over {MAX_COLUMNS:,} columns. Save it with one record a row.")
        usual = self._by_name(header, sample, {})
        folded = [fold_header(name) for name in header] if self._overrides else []
        given: dict[str, int | None] = {}
        for field, key in self._overrides.items():
            column = self.options.columns[key]
            for_this_file = key not in (field, f"{self.fields.input}.{field}")
            is_position = column.isdecimal() and 1 <= int(column) <= len(header)
            if not column:
                given[field] = None
            elif not column.isdecimal() and (at := _position(fold_header(column), header, folded)) is not None:
                # title=卖点, meant for a catalog, must not take the copy column away from a file of pairs.
                needed = {usual.get(other) for other in self.fields.required if other not in self._overrides}
                if key != field or self._missing(usual) or at not in needed:
                    given[field] = at
            elif positions and is_position and (for_this_file or not usual or self._missing(usual)):
                given[field] = int(column) - 1
        if not given:
            return usual, []
        unread = dict.fromkeys(other for field in given for other in self.fields.stand_ins.get(field, ()))
        return self._by_name(header, sample, unread | given), [self._overrides[field] for field in given]

    def _by_name(self, header: Sequence[str], sample: Rows, given: dict[str, int | None]) -> dict[str, int]:
        chosen = {field: at for field, at in given.items() if at is not None}
        spellings = {at: self._spellings(name) for at, name in enumerate(header) if _could_be_name(name)}
        for field in self._ranks:
            free = () if field in given else (at for at in spellings if at not in chosen.values())
            ranks = {at: rank for at in free if (rank := self._rank(field, spellings[at]))}
            if ranks and (best := self._best(field, ranks, header, sample)) is not None:
                chosen[field] = best
        return chosen

    def _spellings(self, name: str) -> list[str]:
        """`价格(零售)` may be read whole, without its remark or turned round; `基本信息(标题)` as its remark."""
        base, remark = map(fold_header, split_remark(name))
        if not remark:
            return [base]
        return [fold_header(name), base, remark + base, *([] if base in self._known else [remark])]

    def _rank(self, field: str, spellings: list[str]) -> tuple[int, ...]:
        """Return how well a header fits a field, lowest first, or nothing if it does not."""
        names, pattern = self._ranks[field], self.fields.patterns.get(field)
        fits = [
            (names.get(name, len(names)), way)
            for way, name in enumerate(spellings)
            if name in names or (pattern and re.fullmatch(pattern, name))
        ]
        if not fits or re.search(self.fields.never.get(field, "$^"), spellings[0]):
            return ()
        rank, way = min(fits)
        return rank, way > 0, not re.search(self.fields.prefer.get(field, ""), spellings[0])

    def _best(self, field: str, ranks: dict[int, tuple[int, ...]], header: Sequence[str], sample: Rows) -> int | None:
        """What the candidates hold counts before their names: an empty column never wins."""
        cells = {at: filled_cells(sample, at) for at in ranks}
        fullest, doubt = max(map(len, cells.values())), self.fields.doubt
        doubts = {at: doubt(field, header[at], cells[at]) if doubt and cells[at] else 0 for at in ranks}
        fit = (at for at in ranks if doubts[at] is not None)
        return min(fit, key=lambda at: (len(cells[at]) < NEARLY_EMPTY * fullest, doubts[at], ranks[at]), default=None)


def _could_be_name(cell: str) -> bool:
    return 0 < len(cell) <= LONGEST_HEADER and not holds_values([cell])


def _ranks(field: str, names: Sequence[str]) -> dict[str, int]:
    """A field's own name is its best header, unless the list gives it a place."""
    folded = dict.fromkeys(map(fold_header, names if field in names else (field, *names)))
    return {name: rank for rank, name in enumerate(folded)}


def _position(wanted: str, header: Sequence[str], folded: list[str]) -> int | None:
    """A user may name a column by either row of a two-row header."""
    parts = (at for at, name in enumerate(header) if wanted in map(fold_header, split_remark(name)))
    return None if not wanted else folded.index(wanted) if wanted in folded else next(parts, None)


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"\w*", name) else shlex.quote(name).replace("'", '"')
