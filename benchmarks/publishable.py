"""Composed copy: how many products get it, how particular it is, and what the writer and the controls do to it.

    python -m benchmarks.publishable [--workspace DIR]

The 900 titles are drawn evenly from the catalog's categories and sources. Goods are unlike if their types are, and
again if their broader kinds are. The last table counts a model's blind labels of past copy, which is not written anew:
labels/copy.jsonl by line of the test pairs, and labels/copy_traps.jsonl by the ids of labels/traps.jsonl.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from random import Random
from statistics import mean, median

from tabulate import tabulate

from benchmarks import arguments as shared
from benchmarks.labelled import LABELS, read_lines
from kgcopy import Workspace
from kgcopy.copywriting.request import Written
from knowledge.products.reader import read_product

RUN, UNLIKE_GOODS = 5, 8
STYLES = ("简约", "复古", "年货", "学生")
LENGTHS = (20, 40, 60, 80)


def varied_titles(data: Path, count: int, seed: int) -> list[str]:
    """Take a third each from the catalog at large, its categories in turn, and the test pairs' sources in turn."""
    lot, catalog = Random(seed), list(read_lines(data / "catalog" / "products.jsonl"))
    pairs = list(read_lines(data / "pairs" / "test.jsonl"))
    lot.shuffle(catalog)
    lot.shuffle(pairs)
    thirds = (row["title"] for row in catalog), _in_turn(catalog[::-1], "category"), _in_turn(pairs, "source")
    return [title for titles in thirds for title in islice(dict.fromkeys(titles), count // 3)]


def _in_turn(rows: list[dict], column: str) -> Iterator[str]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.get(column)].append(row["title"])
    return filter(None, chain.from_iterable(zip_longest(*groups.values())))


def shared_text(rows: Sequence[Written], goods: Sequence[str | None]) -> float:
    """Return the share of characters that lie in runs which many unlike goods get."""
    users = defaultdict(set)
    for row, kind in zip(rows, goods, strict=True):
        for at in range(len(row.copy) - RUN + 1):
            users[row.copy[at : at + RUN]].add(kind)
    covered = 0
    for row in rows:
        starts = (at for at in range(len(row.copy) - RUN + 1) if len(users[row.copy[at : at + RUN]]) >= UNLIKE_GOODS)
        covered += len({at + step for at in starts for step in range(RUN)})
    return covered / sum(len(row.copy) for row in rows)


def quotes_an_expert(row: Written) -> bool:
    return any(source["wording"] == "expert" for source in row.sources)


def measure(workspace: Workspace, titles: list[str], **controls: object) -> tuple[list[Written], dict[str, object]]:
    workspace.write(titles[0], **controls)
    started = time.process_time()
    parts = (titles[first : first + 128] for first in range(0, len(titles), 128))
    rows = [row for part in parts for row in workspace.write(part, **controls)]
    seconds, written = time.process_time() - started, [row for row in rows if row.copy]
    readings = [read_product(row.title) for row in written]
    return rows, {
        "with copy": f"{len(written) / len(rows):.1%}",
        "median length": median(len(row.copy) for row in written),
        "shared, by type": f"{shared_text(written, [it.canonical or it.product_type for it in readings]):.1%}",
        "by broader kind": f"{shared_text(written, [it.broader_kind for it in readings]):.1%}",
        "with an expert's passage": f"{mean(map(quotes_an_expert, written)):.1%}",
        "titles a CPU second": round(len(rows) / seconds),
    }


def writers_say(with_writer: list[Written], without: list[Written]) -> dict[str, str]:
    """Compare copies that have the same two or more facts."""
    facts = [
        ([it["fact"] for it in a.sources], [it["fact"] for it in b.sources])
        for a, b in zip(with_writer, without, strict=True)
    ]
    changed = [a.copy != b.copy for a, b in zip(with_writer, without, strict=True) if a.copy]
    alike = [(ours, theirs) for ours, theirs in facts if len(ours) > 1 and set(ours) == set(theirs)]
    return {
        "copies that the writer changes": f"{mean(changed):.0%}",
        "of the same facts, reordered": f"{mean(ours != theirs for ours, theirs in alike):.0%}",
    }


def control_rates(workspace: Workspace, titles: list[str]) -> Iterator[dict[str, object]]:
    asked = [({"style": style}, lambda copy, style=style: style in copy) for style in STYLES]
    asked += [({"length": size}, lambda copy, size=size: abs(len(copy) - size) <= size / 10) for size in LENGTHS]
    asked += [({"aspect": aspect}, None) for aspect in workspace.controls()["aspect"]]
    for controls, obeys in asked:
        copies = [row.copy for row in workspace.write(titles, **controls) if row.copy]
        yield {
            "control": " ".join(f"--{name} {value}" for name, value in controls.items()),
            "with copy": f"{len(copies) / len(titles):.0%}",
            "obeys": obeys and f"{mean(map(obeys, copies)):.0%}",
        }


def blind_readings() -> Iterator[dict[str, object]]:
    pairs = read_lines(LABELS / "copy.jsonl")
    for reading in sorted({row["reading"] for row in pairs}):
        rows = [row for row in pairs if row["reading"] == reading]
        labels = ("publishable", "expert_publishable", "false", "expert_false")
        yield {
            "reading": reading,
            **{label: sum(row[label] for row in rows) for label in labels},
            "preferred or tied": sum(row["better"] != "expert" for row in rows),
        }


def main() -> None:
    parser = shared.parser(__doc__)
    parser.add_argument("--titles", type=int, default=900)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    titles = varied_titles(arguments.data, arguments.titles, arguments.seed)
    workspace = shared.scratch_copy(arguments.workspace, "publishable")
    (rows, built), (bare_rows, bare) = (measure(it, titles) for it in (workspace, Workspace(shared.WORK / "no_build")))
    print(
        tabulate([{"": "built"} | built, {"": "no workspace"} | bare], "keys"), writers_say(rows, bare_rows), sep="\n"
    )
    print(tabulate(Counter(row.reason[:50] for row in rows if row.reason).most_common(5)))
    print(tabulate(control_rates(workspace, [row.title for row in rows if row.copy][::4]), "keys"))
    print(tabulate(blind_readings(), "keys"))
    oks = [row["ok"] for row in read_lines(LABELS / "copy_traps.jsonl")]
    print(f"Traps without a fault: {sum(oks)} of {len(oks)}")


if __name__ == "__main__":
    main()
