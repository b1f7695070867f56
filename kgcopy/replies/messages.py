"""The messages of a request, and the file that their suggestions are exported to."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from kgcopy.replies.request import MESSAGE_CHARACTERS, SUGGESTIONS, Asked, Suggested, SuggestRequest
from kgcopy.runtime.options import as_paths
from warehouse.errors import InputError
from warehouse.export import export_table


def gather_messages(request: SuggestRequest) -> list[Asked]:
    """Return the typed messages, each of which follows the `earlier` turns, and then the rows of the files."""
    asked = []
    for message in request.messages:
        if len(message) > MESSAGE_CHARACTERS:
            raise InputError(f"The message {message[:20]}… has over {MESSAGE_CHARACTERS:,} characters. Give its end.")
        asked.append(Asked(None, message, "\n".join([*request.earlier, message]), request.product))
    for path in as_paths(request.input):
        from kgcopy.replies.chats import read_messages

        for row in read_messages(path, request.options).to_pylist():
            asked.append(Asked(**row | {"product": row["product"] or request.product}))
    request.options.check_used()
    return asked


def export_suggested(suggested: Sequence[Suggested], path: Path) -> None:
    """Each reply has a cell of its own, to be copied as it stands."""
    columns = {"id": [row.id for row in suggested], "message": [row.message for row in suggested]}
    for rank in range(SUGGESTIONS):
        columns[f"reply_{rank + 1}"] = [row.replies[rank] if rank < len(row.replies) else None for row in suggested]
    columns["needs_person"] = [row.topic if row.needs_person else None for row in suggested]
    columns["reason"] = [row.reason for row in suggested]
    export_table(pa.table({name: pa.array(cells, pa.string()) for name, cells in columns.items()}), path)
