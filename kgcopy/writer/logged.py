"""Runs: the writer at work on a table of products or pairs, with every copy and its attention logged."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.writer.brief import ATTRIBUTES, Brief, Copy
from kgcopy.writer.decoding import Decoding
from kgcopy.writer.writer import WINDOW, Writer
from knowledge.text import join_words, spelling
from warehouse.progress import progress
from warehouse.runs import COPIES, save_run

NO_WORDS = "the title has no words"


def log_writing(
    folder: Path, stage: Path, products: pa.Table, decoding: Decoding, device: str, kind: str = "generated"
) -> None:
    """`products` has `id`, `title`, `title_words` and `knowledge_words`, and may have columns of controls."""
    writer = Writer.load(stage, device)
    parts = _parts(products, "Writing", lambda briefs, _: writer.write(briefs, decoding))
    save_run(folder, kind, stage.name, asdict(decoding), parts)


def log_reading(folder: Path, stage: Path, pairs: pa.Table, device: str) -> None:
    writer = Writer.load(stage, device)
    parts = _parts(
        pairs, "Reading expert copy", lambda briefs, rows: writer.read(briefs, rows["copy_words"].to_pylist(), False)
    )
    save_run(folder, "expert", stage.name, {}, parts)


def _parts(table: pa.Table, task: str, work: Callable[[list[Brief], pa.Table], Iterator[Copy]]) -> Iterator[pa.Table]:
    with progress(task, len(table), "copies") as bar:
        for first in range(0, len(table), WINDOW):
            part = table.slice(first, WINDOW)
            has_words = pc.greater(pc.list_value_length(part["title_words"]), 0)
            usable = part.filter(has_words)
            copies = work(_briefs(usable), usable)
            yield _logged(part, [next(copies) if wanted else None for wanted in has_words.to_pylist()])
            bar.update(len(part))


def _briefs(table: pa.Table) -> list[Brief]:
    controls = [name for name in ATTRIBUTES if name in table.column_names]
    rows = table.select(["title_words", "knowledge_words", *controls]).to_pylist()
    return [Brief(row.pop("title_words"), row.pop("knowledge_words"), **row) for row in rows]


def _logged(part: pa.Table, copies: Sequence[Copy | None]) -> pa.Table:
    rows = []
    for row, copy in zip(part.to_pylist(), copies, strict=True):
        row["knowledge"] = hashlib.sha256(" ".join(row["knowledge_words"]).encode()).hexdigest()[:16]
        if copy is None:
            rows.append(row | {"copy": None, "reason": NO_WORDS, "words": [], "attention": []})
        else:
            text = row.get("copy") or join_words(_as_in_title(word, row) for word in copy.words)
            score = None if np.isnan(copy.score) else copy.score
            rows.append(row | {"copy": text, "score": score, "words": copy.words, "attention": copy.attention.ravel()})
    return pa.Table.from_pylist(rows, COPIES)


def _as_in_title(word: str, row: dict) -> str:
    """A copied brand keeps its capitals."""
    return spelling(word, row["title"]) if word != word.upper() and word in row["title_words"] else word
