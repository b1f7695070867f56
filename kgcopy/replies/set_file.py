"""The response set as a file that people edit. It lies outside the snapshots.

A hidden table beside it holds the rows as they were mined. Whatever differs from those is an edit, and edits apply to
any trained model, so they outlast retraining and rollback.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from kgcopy.replies.canonical import TONES, gist, reply_id, tone
from kgcopy.replies.request import SET_FILE, Reply
from warehouse.errors import InputError
from warehouse.export import save_table
from warehouse.reading.fields import Fields
from warehouse.reading.product_rows import is_footer
from warehouse.reading.table import read_table
from warehouse.store.atomic import file_version, replacing
from warehouse.store.stages import load_table

USE = dict.fromkeys(("yes", "y", "true", "1", "是"), True) | dict.fromkeys(("no", "n", "false", "0", "否"), False)
TONE = dict(zip((*TONES, "肯定", "否定", "中性"), TONES * 2, strict=True))


class SetFile:
    def __init__(self, workspace: Path) -> None:
        self.path = workspace / SET_FILE
        self._offered = workspace / ".replies.parquet"

    def version(self) -> tuple[tuple[int, ...], ...]:
        """Return a value that changes whenever the edits may have."""
        return file_version(self.path), file_version(self._offered)

    def edited(self, mined: Sequence[Reply]) -> list[Reply]:
        """Return the mined replies as the file has them, and those that it adds. Removed ones are not in use."""
        replies = {reply.id: reply for reply in mined}
        for key, edit in self._edits().items():
            replies[key] = replace(edit, count=replies[key].count if key in replies else 0)
        return list(replies.values())

    def offer(self, mined: Sequence[Reply]) -> None:
        """Bring the file up to date with a model's replies, keeping its edits."""
        before, edits = self._mined_before(), self._edits()
        offered = {reply.id: reply for reply in mined} | {key: before[key] for key in edits if key in before}
        if offered == before and self.path.exists():
            return
        replies = self.edited(mined)
        places = {intent: place for place, intent in enumerate(dict.fromkeys(reply.intent for reply in replies))}
        replies.sort(key=lambda reply: (not reply.use, places[reply.intent]))
        rows = [asdict(reply) | {"use": "yes" if reply.use else "no"} for reply in replies]
        save_table(pa.Table.from_pylist(rows), self.path)
        with replacing(self._offered) as draft, draft.open("wb") as file:
            pq.write_table(as_table(offered.values()), file)

    def _mined_before(self) -> dict[str, Reply]:
        if not self._offered.exists():
            return {}
        with pq.ParquetFile(self._offered) as file:
            return {reply.id: reply for reply in _as_replies(file.read())}

    def _edits(self) -> dict[str, Reply]:
        if not self.path.exists():
            return {}
        before = self._mined_before()
        rows = _by_id(self._rows(before), before)
        replies = {key: self._reply(row, key, before.get(key)) for key, row in rows.items()}
        edits = {key: reply for key, reply in replies.items() if reply != before.get(key)}
        return edits | {key: replace(reply, use=False) for key, reply in before.items() if key not in rows}

    def _rows(self, before: dict[str, Reply]) -> list[dict[str, Any]]:
        sifted = read_table([self.path], Fields.load(__package__, "set_file.toml"))
        for reject in sifted.rejects.to_pylist():
            if reject["reason"] in ("more cells than columns", "undecodable characters"):  # it would pass for removed
                raise InputError(f"Line {reject['line']} of {self.path} has {reject['reason']}. Mend or delete it.")
        rows = sifted.rows.filter(sifted.rows["reply"].is_valid())
        return [
            row
            for row, is_total in zip(rows.to_pylist(), is_footer(rows["reply"]).to_pylist(), strict=True)
            if not (is_total and gist(row["reply"])) or row["id"] in before or row["when"] or row["use"]
        ]

    def _reply(self, row: dict[str, Any], key: str, mined: Reply | None) -> Reply:
        mined, said = mined or Reply(""), self._choice(row, "tone", TONE)
        return Reply(
            row["reply"],
            row["intent"] or mined.intent,
            tone(row["reply"]) if said in (None, mined.tone) else said,  # a reworded reply may say no instead
            row["when"] or "",
            self._choice(row, "use", USE) is not False,
            row["note"] or "",
            mined.count,
            key,
        )

    def _choice(self, row: dict[str, Any], field: str, choices: dict[str, Any]) -> Any:
        if row[field] and row[field].lower() not in choices:
            raise InputError(
                f"Line {row['line']} of {self.path} has the {field} {row[field]!r}. Write one of {', '.join(choices)}."
            )
        return row[field] and choices[row[field].lower()]


def _by_id(rows: list[dict[str, Any]], before: dict[str, Reply]) -> dict[str, dict[str, Any]]:
    """Give each row an id of its own. Of the rows that share one, as copied rows do, the unchanged one keeps it."""

    def is_changed(row: dict[str, Any]) -> bool:
        return row["id"] not in before or before[row["id"]].reply != row["reply"]

    keyed: dict[str, dict[str, Any]] = {}
    for row in sorted(rows, key=lambda row: (is_changed(row), not row["id"])):
        key = row["id"] if row["id"] and row["id"] not in keyed else reply_id(row["reply"])
        while key in keyed:
            key += "+"
        keyed[key] = row
    return keyed


def load_mined(model: Path | None) -> list[Reply]:
    return _as_replies(load_table(model, "replies")) if model else []


def as_table(replies: Iterable[Reply]) -> pa.Table:
    return pa.Table.from_pylist([asdict(reply) for reply in replies])


def _as_replies(table: pa.Table) -> list[Reply]:
    return [Reply(**row) for row in table.to_pylist()]
