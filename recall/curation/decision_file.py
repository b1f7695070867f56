"""The one file that holds a workspace's decisions. It lies outside the snapshots, and people may edit it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from knowledge.linking.names import name_key
from recall.curation.curation import Curation
from recall.curation.decisions import NUMBERS, Decision
from warehouse.errors import BusyError, InputError
from warehouse.store.atomic import file_version, replacing

if TYPE_CHECKING:
    import pyarrow as pa

Line = Decision | str  # a comment or a blank line stays as it was typed

PATIENCE = 30  # seconds to wait for another writer
HEADING = (
    "# One decision a line, applied from the top. You may edit this file; number, date and author are optional.",
    '# For example: {"action": "ban", "tag": "通勤", "word": "睡衣"}',
)


class DecisionFile:
    def __init__(self, workspace: Path) -> None:
        self.path = workspace / "curation" / "decisions.jsonl"
        self._last: tuple[tuple[int, ...], Curation] = ((), Curation([]))

    def version(self) -> tuple[int, ...]:
        """Return a value that changes whenever the file does."""
        return file_version(self.path)

    def curation(self) -> Curation:
        version, last = self.version(), self._last
        if version != last[0]:
            self._last = last = version, Curation(_decisions(self._read()))
        return last[1]

    def table(self) -> pa.Table:
        import pyarrow as pa

        schema = pa.schema((field.name, "int64" if field.name in NUMBERS else "string") for field in fields(Decision))
        return pa.Table.from_pylist([vars(decision) for decision in self.curation().decisions], schema)

    def add(self, decide: Callable[[Curation], Sequence[Decision]], author: str | None) -> list[Decision]:
        """Record what `decide` returns, under one number. No other writer comes between its view and the record."""
        with self._editing() as lines:
            earlier = _decisions(lines)
            number, date, author = _last_number(earlier) + 1, _now(), _author(author)
            added = [replace(new, number=number, date=date, author=author) for new in decide(Curation(earlier))]
            lines += added
        return added

    def undo(self, number: int | None, author: str | None) -> list[Decision]:
        """Mark the decisions with this number, or else the last that stand, as undone."""
        with self._editing() as lines:
            standing = {at: line for at, line in enumerate(lines) if isinstance(line, Decision) and not line.undone}
            if number is None and not standing:
                raise InputError("There is no decision to undo.")
            number = standing[max(standing)].number if number is None else number
            date, author = _now(), _author(author)
            undone = {
                at: replace(line, undone=date, undone_by=author)
                for at, line in standing.items()
                if line.number == number
            }
            if not undone:
                raise InputError(f"No decision numbered {number} stands. See them with `kgcopy curate list`.")
            lines[:] = [undone.get(at, line) for at, line in enumerate(lines)]
            for at, decision in undone.items():
                if decision.action == "rename":
                    lines[at + 1 :] = [_under_old_name(line, decision) for line in lines[at + 1 :]]
        return list(undone.values())

    @contextmanager
    def _editing(self) -> Iterator[list[Line]]:
        self.path.parent.mkdir(exist_ok=True)
        try:
            with FileLock(self.path.with_suffix(".lock"), timeout=PATIENCE):
                lines = self._read()
                yield lines
                text = "".join(f"{line if isinstance(line, str) else line.line()}\n" for line in lines)
                target = self.path.resolve()  # it may be a link into the operator's own repository
                with replacing(target) as draft:
                    draft.write_text(text, "utf-8")
                    if target.exists():
                        draft.chmod(target.stat().st_mode | 0o200)
        except Timeout:
            raise BusyError(f"Someone else has been changing {self.path} for {PATIENCE} s. Try again.") from None

    def _read(self) -> list[Line]:
        try:
            content = self.path.read_bytes()
        except FileNotFoundError:
            return list(HEADING)
        lines = [self._parse(raw, place) for place, raw in enumerate(content.splitlines(), 1)]
        number = _last_number(_decisions(lines))
        for at, line in enumerate(lines):
            if isinstance(line, Decision) and line.number is None:
                number += 1
                lines[at] = replace(line, number=number)
        return lines

    def _parse(self, raw: bytes, place: int) -> Line:
        try:
            text = raw.decode("utf-8-sig")
            return text if text.lstrip()[:1] in ("", "#") else Decision.from_line(text)
        except (InputError, ValueError, RecursionError) as error:
            fault = "It is not UTF-8." if isinstance(error, UnicodeError) else error
            # To skip the line could put a banned product back on a shelf.
            raise InputError(f"Line {place} of {self.path} is damaged. {fault} Mend or delete that line.") from None


def _decisions(lines: list[Line]) -> list[Decision]:
    return [line for line in lines if isinstance(line, Decision)]


def _under_old_name(line: Line, rename: Decision) -> Line:
    """What was decided under a name stays with the tag when the name is taken back."""
    if isinstance(line, str):
        return line
    taken_back = name_key(rename.into or "")
    if line.tag and name_key(line.tag) == taken_back:
        return replace(line, tag=rename.tag)
    if line.action == "merge" and name_key(line.into or "") == taken_back:
        return replace(line, into=rename.tag)
    return line


def _last_number(decisions: list[Decision]) -> int:
    return max((decision.number or 0 for decision in decisions), default=0)


def _now() -> str:
    return datetime.now(UTC).isoformat("T", "seconds")


def _author(given: str | None) -> str:
    from getpass import getuser

    try:
        return given or os.environ.get("KGCOPY_AUTHOR") or getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
