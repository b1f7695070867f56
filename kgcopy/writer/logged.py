"""Runs: the writer at work on a table of products or pairs, with every copy and its attention logged."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.writer.brief import ATTRIBUTES, Brief, Copy
from kgcopy.writer.decoding.config import Decoding
from kgcopy.writer.hardware import in_training_precision
from kgcopy.writer.writer import WINDOW, Writer
from knowledge.linking.context import knowledge_digest
from knowledge.text.normalizing import join_words, normalize, spelling
from warehouse.progress import progress
from warehouse.store.runs import COPIES, NO_WORDS, save_run


def log_writing(folder: Path, stage: Path, products: pa.Table, decoding: Decoding, device: str) -> None:
    """`products` has `id`, `title`, `title_words` and `knowledge_words`, and may have columns of controls."""
    writer = Writer.load(stage, device)
    parts = _parts(products, "Writing", lambda briefs, _: writer.write(briefs, decoding))
    save_run(folder, "generated", stage.name, asdict(decoding), parts)


def log_reading(folder: Path, stage: Path, pairs: pa.Table, device: str) -> None:
    writer = Writer.load(stage, device)
    parts = _parts(
        pairs, "Reading expert copy", lambda briefs, rows: writer.read(briefs, rows["copy_words"].to_pylist(), False)
    )
    with in_training_precision(writer.device):
        save_run(folder, "expert", stage.name, {}, parts)


def _parts(table: pa.Table, task: str, work: Callable[[list[Brief], pa.Table], Iterator[Copy]]) -> Iterator[pa.Table]:
    with progress(task, len(table), "copies") as bar:
        for first in range(0, len(table), WINDOW):
            part = table.slice(first, WINDOW)
            has_words = pc.greater(pc.list_value_length(part["title_words"]), 0)
            usable = part.filter(has_words)
            copies = work(_briefs(usable), usable)
            rows = [logged_row(row, next(copies) if row["title_words"] else NO_WORDS) for row in part.to_pylist()]
            yield pa.Table.from_pylist(rows, COPIES)
            bar.update(len(part))


def _briefs(table: pa.Table) -> list[Brief]:
    controls = [name for name in (*ATTRIBUTES, "title_types") if name in table.column_names]
    rows = table.select(["title_words", "knowledge_words", *controls]).to_pylist()
    return [
        Brief(row.pop("title_words"), row.pop("knowledge_words"), types=row.pop("title_types", ()), **row)
        for row in rows
    ]


def logged_row(product: Mapping[str, Any], copy: Copy | str) -> dict[str, Any]:
    """Return a row of `COPIES` for a copy, or for the reason why there is none."""
    row = {**product, "knowledge": knowledge_digest(product["knowledge_words"])}
    if isinstance(copy, str):
        return row | {"copy": None, "reason": copy, "words": [], "attention": []}
    text = row.get("copy") or join_words(_as_spelled(copy.words, row))
    score = None if np.isnan(copy.score) else copy.score
    return row | {"copy": text, "score": score, "words": copy.words, "attention": copy.attention.ravel()}


def _as_spelled(words: list[str], product: Mapping[str, Any]) -> list[str]:
    """A copied brand keeps its capitals."""
    if (text := "".join(words)) == text.upper():
        return words
    own = f"{product['title']} {product.get('brand') or ''}"
    folded = normalize(own)
    return [spelling(word, own) if word in folded and word != word.upper() else word for word in words]
