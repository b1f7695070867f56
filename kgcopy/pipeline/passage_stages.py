"""The stages that composed copy learns from: the experts' passages, and the order in which the writer tells facts."""

import json
from pathlib import Path

from kgcopy.copywriting.passages import Pair, find_passages
from kgcopy.copywriting.taste import ORDER_FILE, find_places
from kgcopy.guard.guard import Guard
from kgcopy.guard.law import Law
from knowledge.products.record import Record
from knowledge.text.normalizing import normalize
from warehouse.store.stages import load_table, sample_rows, save_tables

MOST_PAIRS = 100_000


def passages(folder: Path, corpus: Path, seed: int) -> None:
    table, guard = load_table(corpus, "pairs", ["title", "category", "copy"]), Guard(Law.load(folder), strict=True)
    rows = table.take(sample_rows(len(table), MOST_PAIRS, seed)).to_pylist()
    readings = guard.reader.read(list(map(Record.of, rows)))
    pairs = [
        Pair(row["title"], reading.broader_kind, normalize(row["copy"]))
        for row, reading in zip(rows, readings, strict=True)
        if reading.is_sure
    ]
    save_tables(folder, passages=find_passages(pairs, guard))


def order(folder: Path, generated: Path) -> None:
    titles, attention = load_table(generated, "copies", ["title_words", "attention"]).to_pydict().values()
    (folder / ORDER_FILE).write_text(json.dumps(find_places(titles, attention), ensure_ascii=False), "utf-8")
