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
from recall.curation.decisions import BOTH, LIST, SHELF, TYPES, Decision
from recall.curation.wording import RefusalError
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

        kinds = {field.name: TYPES.get(field.name, "string") for field in fields(Decision)}
        schema = pa.schema((name, pa.list_(pa.string()) if kind == "list" else kind) for name, kind in kinds.items())
        return pa.Table.from_pylist([vars(decision) for decision in self.curation().decisions], schema)

    def add(self, decide: Callable[[Curation], Sequence[Decision]], author: str | None) -> list[Decision]:
        """Record what `decide` returns, under one number. No other writer comes between its view and the record.

        What already stands is not recorded again. If that is all of it, as after a double click, it is returned.
        """
        with self._editing() as lines:
            curation = Curation(_decisions(lines))
            new, repeated = sift(curation, decide(curation))
            number, date, author = _last_number(curation.decisions) + 1, now(), author_of(author)
            added = [replace(it, number=number, date=date, author=author) for it in new]
            lines += added
        return added or repeated

    def undo(self, number: int | None, author: str | None) -> list[Decision]:
        """Mark the decisions with this number, or else the author's own last that stand, as undone."""
        with self._editing() as lines:
            standing = {at: line for at, line in enumerate(lines) if isinstance(line, Decision) and not line.undone}
            date, author = now(), author_of(author)
            if number is None:
                if not (own := [line for line in standing.values() if line.author in (author, None)]):
                    raise RefusalError("nothing_to_undo", author=author)
                number = own[-1].number
            undone = {
                at: replace(line, undone=date, undone_by=author)
                for at, line in standing.items()
                if line.number == number
            }
            if not undone:
                if earlier := [line for line in _decisions(lines) if line.number == number]:
                    raise RefusalError("already_undone", number=number, author=earlier[0].undone_by or "?")
                raise RefusalError("no_decision", number=number)
            lines[:] = [undone.get(at, line) for at, line in enumerate(lines)]
            for at, decision in undone.items():
                if decision.action == "rename":
                    lines[at + 1 :] = [_under_old_name(line, decision) for line in lines[at + 1 :]]
        return list(undone.values())

    def share_with_lists(self) -> None:
        """Format 1 did not say whether a name meant a shelf or a list. Its decisions go on holding for both."""
        if self.path.exists():
            with self._editing() as lines:
                for at, line in enumerate(lines):
                    if isinstance(line, Decision) and line.tag and not line.scope and line.action != "example":
                        lines[at] = replace(line, scope=BOTH)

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


def sift(curation: Curation, decisions: Sequence[Decision]) -> tuple[list[Decision], list[Decision]]:
    """Return the decisions that say something new, and the standing ones that the others repeat."""
    new, repeated = [], []
    for decision in decisions:
        scopes = [it for scope, it in ((SHELF, curation), (LIST, curation.lists)) if decision.holds_for(scope)]
        earlier = [it.repeated(decision) for it in scopes]
        if earlier[0] and all(earlier):
            repeated.append(earlier[0])
        else:
            new.append(decision)
    return new, repeated


def _decisions(lines: list[Line]) -> list[Decision]:
    return [line for line in lines if isinstance(line, Decision)]


def _under_old_name(line: Line, rename: Decision) -> Line:
    """What was decided under a name stays with the tag when the name is taken back."""
    if isinstance(line, str) or not any(line.holds_for(it) and rename.holds_for(it) for it in (SHELF, LIST)):
        return line
    taken_back = name_key(rename.into or "")
    if line.tags and rename.holds_for(SHELF):
        return replace(line, tags=[(rename.tag or it) if name_key(it) == taken_back else it for it in line.tags])
    if line.tag and name_key(line.tag) == taken_back:
        return replace(line, tag=rename.tag)
    if line.action in ("merge", "dismiss") and name_key(line.into or "") == taken_back:
        return replace(line, into=rename.tag)
    return line


def _last_number(decisions: list[Decision]) -> int:
    return max((decision.number or 0 for decision in decisions), default=0)


def now() -> str:
    return datetime.now(UTC).isoformat("T", "seconds")


def author_of(given: str | None) -> str:
    from getpass import getuser

    try:
        return given or os.environ.get("KGCOPY_AUTHOR") or getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
