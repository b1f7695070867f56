"""Read long texts, with their titles and summaries where they have them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.inputs import Sifted
from warehouse.reading.blocks import LAYOUT_REASONS
from warehouse.reading.fields import Fields, Rows
from warehouse.reading.grid import usual_width
from warehouse.reading.options import ReadOptions
from warehouse.reading.table import read_batches

DOCUMENTS = pa.schema([(name, pa.string()) for name in ("id", "title", "text", "reason")])
SUMMARIZED = pa.schema([(name, pa.string()) for name in ("title", "text", "summary")])
LONGEST_HEADER = 20  # characters


def read_documents(paths: Sequence[Path], options: ReadOptions) -> Iterator[pa.Table]:
    """Stream `DOCUMENTS` in order. A row that cannot be read has a `reason`, and one with no id its place."""
    fields = _fields()
    unsummarized = {field: names for field, names in fields.names.items() if field != "summary"}
    for batch in _batches(paths, replace(fields, names=unsummarized), options):
        faulty = batch.rejects.filter(~pc.field("reason").isin(LAYOUT_REASONS)).select(["file", "line", "reason"])
        rows = pa.concat_tables([batch.rows, faulty], promote_options="default").sort_by("line")
        places = pc.binary_join_element_wise(rows["file"], rows["line"].cast(pa.string()), ":")
        yield pa.table([pc.coalesce(rows["id"], places), *rows.select(DOCUMENTS.names[1:]).columns], schema=DOCUMENTS)


def read_summarized(paths: Sequence[Path], options: ReadOptions) -> Iterator[pa.Table]:
    """Stream `SUMMARIZED`. In a file with no column of summaries, such as the Sohu dump, the titles stand for them."""
    fields = _fields()
    names = {**fields.names, "summary": [*fields.names["summary"], "title", *fields.names["title"]]}
    for batch in _batches(paths, replace(fields, required=("text", "summary"), names=names), options):
        yield batch.rows.select(SUMMARIZED.names)


def _fields() -> Fields:
    return replace(Fields.load(__package__, "documents.toml"), guess=_guess_columns)


def _batches(paths: Sequence[Path], fields: Fields, options: ReadOptions) -> Iterator[Sifted]:
    for number, path in enumerate(paths, 1):
        for batch in read_batches(path, fields, options):
            if number == len(paths):
                options.check_used()  # before the gigabytes, not after
            yield batch


def _guess_columns(rows: Rows) -> dict[str, int]:
    """The text is the column that is by far the longest. Of two columns of prose, the other is its summary."""
    width = usual_width(rows)
    if width == 1:
        return {"text": 0}
    rows = [row for row in rows if len(row) == width]
    sizes = [median(map(len, cells)) for cells in zip(*rows, strict=True)]
    longest, second, *_ = sorted(range(width), key=lambda at: -sizes[at])
    if sizes[longest] < 2 * sizes[second] or len(rows[0][longest]) <= LONGEST_HEADER:
        return {}
    is_prose = all(" " in row[second] or not row[second].isascii() for row in rows if row[second])
    return {"text": longest} | ({"summary": second} if width == 2 and is_prose else {})
