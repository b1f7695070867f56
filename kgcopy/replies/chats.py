"""Reading chat logs, in any of their layouts, as exchanges: what had been said, and what the agent then sent."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.replies.patterns import patterns
from kgcopy.replies.turns import exchanges_of
from warehouse.reading.columns import filled_cells, prose_size
from warehouse.reading.fields import Fields
from warehouse.reading.grid import usual_width
from warehouse.reading.options import ReadOptions
from warehouse.reading.sifting import with_columns
from warehouse.reading.table import found_fields, read_table

LEAST_WITH_COMMAS = 0.1  # of the replies
APART = "\x1f"

# `context` has a line for each message, and ends with the buyer's. `session` may be null.
EXCHANGES = pa.schema([("session", pa.string()), ("context", pa.string()), ("replies", pa.list_(pa.string()))])


def read_chats(paths: Sequence[Path], agents: Sequence[str], options: ReadOptions) -> pa.Table:
    """Return `EXCHANGES`. `agents` are parts of the speakers' names that mark the shop's side."""
    logs = (_read_chat(path, agents, options).cast(EXCHANGES) for path in dict.fromkeys(paths))
    return _with_conditions(pa.concat_tables(logs))


def read_messages(path: Path, options: ReadOptions) -> pa.Table:
    """Return the `id`, `message`, `context` and `product` of each row. A row without an id goes by its line."""
    fields = _fields("message", "context", "id", "product")
    found = found_fields(path, fields, options)
    said = _said(found)
    rows = read_table([path], replace(fields, required=(said,), guess=_one_a_line), options).rows
    ids = pc.coalesce(rows["id"], rows["line"].cast(pa.string()))
    messages = rows["message"].fill_null("")
    if said == "context":
        messages = pc.replace_substring_regex(_earlier(rows), r"(?s)^.*[,\n]([^,\n]+)[,\n]*$", r"\1")
    return pa.table({"id": ids, "message": messages, "context": _context(rows), "product": rows["product"]})


def _fields(*names: str) -> Fields:
    every = Fields.load(__package__, "chats.toml")
    wanted = {name: every.names[name] for name in names or every.names}
    return replace(every, names=wanted, lists=("context",) if "context" in wanted else ())


def _one_a_line(rows: Sequence[Sequence[str]]) -> dict[str, int]:
    return {"message": 0} if all(len(row) == 1 for row in rows) else {}


def _guess_turns(rows: Sequence[Sequence[str]]) -> dict[str, int]:
    """A log with no header, such as JDDC's, has a session, a flag of 0 or 1 for the agent, and one column of words."""
    columns = [filled_cells(rows, at) for at in range(usual_width(rows))]
    worded = [at for at, cells in enumerate(columns) if prose_size(cells)]
    flags = [at for at, cells in enumerate(columns) if set(cells) == {"0", "1"}]
    if len(worded) != 1 or not flags:
        return {}
    speaker = max(flags, key=lambda at: sum(one != other for one, other in pairwise(columns[at])))
    is_session = 0 not in (speaker, *worded) and len(set(columns[0])) < len(columns[0])
    return {"message": worded[0], "from_agent": speaker} | ({"session": 0} if is_session else {})


def _said(found: set[str]) -> str:
    return "context" if "context" in found and "message" not in found else "message"


def _read_chat(path: Path, agents: Sequence[str], options: ReadOptions) -> pa.Table:
    found = found_fields(path, replace(_fields(), guess=_guess_turns), options)
    if "reply" not in found and (who := next((name for name in ("from_agent", "speaker") if name in found), None)):
        fields = _fields("message", who, "receiver", "session", "time", "date")
        fields = replace(fields, required=(who, "message"), guess=_guess_turns)
        return exchanges_of(_read_rows(path, fields, options), who, agents, options)
    said = _said(found)
    fields = replace(_fields("reply", "message", "context", "session"), required=(said, "reply"))
    if found >= {"buyer", "agent"} and not found & {"reply", "message"}:  # beside a text, they would hold names
        sides = _fields("buyer", "agent").names
        named = {"message": ["buyer", *sides["buyer"]], "reply": ["agent", *sides["agent"]]}
        fields, said = replace(fields, names={**fields.names, **named}, required=("message", "reply")), "message"
    rows = _read_rows(path, fields, options)
    is_whole = pc.and_(rows["reply"].is_valid(), rows[said].is_valid())
    is_joined = said == "context" and _has_own_commas(rows["reply"])
    replies = pc.split_pattern(rows["reply"], ",", max_splits=None if is_joined else 0)
    return pa.table({"session": rows["session"], "context": _context(rows), "replies": replies}).filter(is_whole)


def _read_rows(path: Path, fields: Fields, options: ReadOptions) -> pa.Table:
    """A merged cell has its value in its first row alone."""
    rows = read_table([path], fields, options).rows
    return with_columns(rows, session=pc.fill_null_forward(rows["session"]))


def _has_own_commas(replies: pa.ChunkedArray) -> bool:
    """JDDC joins the messages of a turn with half-width commas, while its agents type full-width ones."""
    return (pc.mean(pc.match_substring(replies, "，")).as_py() or 0) >= LEAST_WITH_COMMAS


def _with_conditions(exchanges: pa.Table) -> pa.Table:
    """Join a message to the one that it qualifies: 包邮 alone would be a false promise."""
    turns = pc.binary_join(exchanges["replies"], APART)
    joined = pc.replace_substring_regex(turns, f"{APART}({patterns('wording')['qualifier'].pattern})", r"，\1")
    return with_columns(exchanges, replies=pc.split_pattern(joined, APART))


def _earlier(rows: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join(rows["context"], "\n")


def _context(rows: pa.Table) -> pa.ChunkedArray:
    context = pc.binary_join_element_wise(_earlier(rows).fill_null(""), rows["message"].fill_null(""), "\n")
    return pc.utf8_trim(context, "\n")
