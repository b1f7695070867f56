"""What a language model adds to copy and to knowledge.

No Chinese model is run: a stand-in server replays model-written answers to the real prompts, from labels/. With
--server and --model, two products and a word go to a real server instead, to check the protocol.
"""

import json
import random
import re
import tempfile
from pathlib import Path

from benchmarks.arguments import data_parser
from benchmarks.labelled import read_lines
from benchmarks.stand_in import stand_in
from kgcopy import BuildConfig, Workspace
from kgcopy.copywriting.request import Written
from kgcopy.logs import log_to_stderr
from knowledge.products.reader import read_product
from knowledge.products.record import Record
from knowledge.text.normalizing import normalize

LABELS = Path(__file__).with_name("labels")
PRODUCTS, WORDS = 100, 60
SPECIALTY = "轴承|继电器|接触器|断路器|传感器|气缸|电磁阀|变频器|联轴器|丝锥|铣刀|端子"


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--server")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.server:
            check_protocol(Workspace(folder / "protocol"), arguments.server, arguments.model)
        else:
            measure_copy(arguments.data, folder)
            measure_knowledge(arguments.data, folder)


def check_protocol(workspace: Workspace, server: str, model: str) -> None:
    log_to_stderr()
    named = {"server": server, "model": model, "max_tokens": 12, "concurrency": 2, "timeout": 600}
    for _ in ("asked", "cached"):
        print([row.copy or row.reason for row in workspace.write(["硅藻土杯垫", "无刷电钻20V"], **named)])
    print([row.description or row.reason for row in workspace.describe("联轴器", **named)])


def sampled_products(data: Path) -> dict[int, dict]:
    """Return real titles of the test pairs, with their records, by line number."""
    pairs = enumerate(read_lines(data / "pairs" / "test.jsonl"), 1)
    firsts = {pair["title"]: (line, pair) for line, pair in reversed(list(pairs)) if pair["source"] != "adgen"}
    return dict(random.Random(0).sample(sorted(firsts.values(), key=lambda it: it[0]), PRODUCTS))


def measure_copy(data: Path, folder: Path) -> dict[int, tuple[Written, Written]]:
    products, workspace = sampled_products(data), Workspace(folder / "copy")
    records = [Record.of(pair) for pair in products.values()]
    drafts = {row["line"]: row["drafts"] for row in read_lines(LABELS / "model_drafts.jsonl")}
    by_title = {
        read_product(record).title: drafts.get(line, [""]) for line, record in zip(products, records, strict=True)
    }
    tries: dict[str, int] = {}

    def answer(request: dict) -> str:
        title = json.loads(request["messages"][1]["content"])["标题"]
        tries[title] = len(request["messages"]) // 2
        return by_title[title][: tries[title]][-1]

    path = save_lines(folder / "products.jsonl", [record._asdict() for record in records])
    with stand_in(answer) as server:
        modelled = workspace.write(input=path, server=server, model="replay")
    composed = workspace.write(input=path)
    print("Tries:", {count: list(tries.values()).count(count) for count in sorted({*tries.values()})})
    for name, rows in (("Composed", composed), ("Language model", modelled)):
        print_copy(name, records, rows)
    return dict(zip(products, zip(composed, modelled, strict=True), strict=True))


def specialist_workspace(data: Path, folder: Path) -> tuple[Workspace, Path, list[Record]]:
    rows = [row for row in read_lines(data / "catalog" / "products.jsonl") if re.search(SPECIALTY, row["title"])]
    path = save_lines(folder / "parts.jsonl", [{"id": row["id"], "title": row["title"]} for row in rows])
    workspace = Workspace(folder / "parts")
    workspace.build(catalog=path, config=BuildConfig(tuning_steps=300))
    return workspace, path, [Record(row["title"]) for row in rows]


def measure_knowledge(data: Path, folder: Path) -> None:
    workspace, path, records = specialist_workspace(data, folder)
    entries = {row["name"]: row for row in read_lines(LABELS / "model_entities.jsonl")}

    def answer(request: dict) -> str:
        return json.dumps([entries.get(word, {"name": word}) for word in json.loads(request["messages"][1]["content"])])

    print_copy("Industrial parts, before", records, workspace.write(input=path))
    with stand_in(answer) as server:
        described = workspace.describe(top=WORDS, out=folder / "knowledge.csv", server=server, model="replay")
    workspace.refresh(knowledge=folder / "knowledge.csv")
    print_copy(
        f"After {sum(not word.reason for word in described)} of {len(described)} words",
        records,
        workspace.write(input=path),
    )


def print_copy(name: str, records: list[Record], rows: list[Written]) -> None:
    written = [(record, normalize(row.copy)) for record, row in zip(records, rows, strict=True) if row.copy]
    facts = sum(
        len({fact.value for fact in read_product(record).facts if fact.value in copy}) for record, copy in written
    )
    characters = sum(len(copy) for _, copy in written)
    means = f"{characters / len(written):.0f} characters and {facts / len(written):.1f} facts"
    print(f"{name}: {len(written)} of {len(rows)} products get copy, of {means}")


def save_lines(path: Path, rows: list[dict]) -> Path:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


if __name__ == "__main__":
    main()
