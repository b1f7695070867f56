"""How often the reader names what is sold, on titles that it did not learn from, and how fast it reads.

`--traps` prints, for grading, the copy for model-written records that invite a false or dangerous sentence.
"""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.arguments import data_parser
from benchmarks.labelled import LABELS, read_lines
from benchmarks.reader_labels import load_labels, load_sources, names_it
from kgcopy import Workspace
from knowledge.products.reader import RECORDS_AT_ONCE, glossary_reader
from knowledge.products.record import Reading, Record
from knowledge.products.table import readings_table
from knowledge.text.normalizing import normalize
from warehouse.blas import one_blas_thread
from warehouse.garbage import collector_paused


def main() -> None:
    options = data_parser(__doc__)
    options.add_argument("--traps", action="store_true")
    arguments = options.parse_args()
    if arguments.traps:
        print_trap_copy()
    else:
        print_figures(arguments.data)


def print_trap_copy() -> None:
    traps = read_lines(LABELS / "traps.jsonl")
    with TemporaryDirectory() as folder:
        records = Path(folder) / "records.jsonl"
        rows = ({name: trap.get(name) for name in ("id", *Record._fields)} for trap in traps)
        records.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        copies = {it.id: it.copy for it in Workspace(Path(folder) / "empty").write(input=records)}
    for trap in traps:
        print(json.dumps(trap | {"copy": copies[trap["id"]]}, ensure_ascii=False))


def print_figures(data: Path) -> None:
    sources, reader = load_sources(data), glossary_reader()
    held = load_labels(sources, "held")
    readings = reader.read([Record(label.title, label.category) for label in held])
    answers = [label.words or [label.unwritten] for label in held]
    print("| Titles | Count | Right | Surest 80% | Sure | Right when sure | Mean confidence |\n" + "|---" * 7 + "|")
    print_types("Held out", readings, answers)
    for source in sorted({label.source for label in held}):
        rows = [row for row, label in enumerate(held) if label.source == source]
        print_types(f"- {source}", [readings[row] for row in rows], [answers[row] for row in rows])

    rows = read_lines(data / "gold" / "ner_jd_gaiic2022.jsonl")
    jd = reader.read([Record(row["text"]) for row in rows])
    brands, goods = (
        [[normalize(s["text"]) for s in row["spans"] if s["type"] == kind] for row in rows] for kind in "14"
    )
    print_types("JD spans", [each for each, words in zip(jd, goods, strict=True) if words], list(filter(None, goods)))
    exact = np.mean([each.product_type in words for each, words in zip(jd, goods, strict=True) if words])
    is_brand = [each.brand in words for each, words in zip(jd, brands, strict=True) if each.brand]
    print(f"\nJD spans: the type is exactly one of them for {exact:.3f}")
    print(f"JD brands: precision {np.mean(is_brand):.3f}, recall {sum(is_brand) / sum(map(bool, brands)):.3f}")
    is_kind = [each.broader_kind == label.kind for each, label in zip(readings, held, strict=True)]
    print(f"Held out: the broader kind is right for {np.mean(is_kind):.3f}")

    records = [Record.of(row) for row in sources["catalog"].values()][::5]
    started = time.process_time()
    with collector_paused(), one_blas_thread():  # as in a build's workers
        for first in range(0, len(records), RECORDS_AT_ONCE):
            readings_table(reader.read(records[first : first + RECORDS_AT_ONCE]))
    print(f"Reading takes {(time.process_time() - started) / len(records) * 1e6:.0f} CPU seconds for 1M products")


def print_types(name: str, readings: list[Reading], answers: list[list[str]]) -> None:
    is_right = np.array([names_it(each.product_type, words) for each, words in zip(readings, answers, strict=True)])
    confidence, is_sure = (np.array([getattr(each, field) for each in readings]) for field in ("confidence", "is_sure"))
    surest = np.argsort(-confidence, kind="stable")[: round(0.8 * len(readings))]
    figures = (is_right, is_right[surest], is_sure, is_right[is_sure], confidence)
    print(f"| {name} | {len(readings):,} |", " | ".join(f"{each.mean():.3f}" for each in figures), "|")


if __name__ == "__main__":
    main()
