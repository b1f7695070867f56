"""How many faults `check` catches and how much sound copy it passes, what it finds in experts' copy, and its speed."""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.arguments import data_parser
from benchmarks.labelled import read_lines
from kgcopy import Workspace
from kgcopy.checking.request import Checked

LABELS = Path(__file__).with_name("labels")
COLD_RUNS = 5


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        for path in sorted(LABELS.glob("check.*.jsonl")):
            print_scores(path.name, read_lines(path), workspace.check(input=path))

        pairs = data / "pairs" / "test.jsonl"
        results = workspace.check(input=pairs)
        rules = Counter(rule for result in results for rule in {finding.rule for finding in result.findings})
        failed = [result for result in results if not result.ok]
        repaired = sum(bool(result.repaired) for result in failed)
        print(f"Experts' copy: {len(failed):,} of {len(results):,} have a finding, and {repaired:,} are repaired.")
        print(", ".join(f"{rule} {count}" for rule, count in rules.most_common()))

        started = time.process_time()
        results = workspace.check(input=data / "pairs" / "train.jsonl")
        mean = sum(len(result.copy) for result in results) / len(results)
        print(f"{len(results) / (time.process_time() - started):,.0f} copies a CPU second, of {mean:.0f} characters")
        print(f"Cold, one copy: {min(cold_seconds(folder) for _ in range(COLD_RUNS)):.2f} s")


def print_scores(name: str, rows: list[dict], results: list[Checked]) -> None:
    asked = Counter(row.get("fault", "sound") for row in rows)
    right = Counter(row.get("fault", "sound") for row, it in zip(rows, results, strict=True) if it.ok == row["ok"])
    caught, faulty = (counts.total() - counts["sound"] for counts in (right, asked))
    print(f"{name}: caught {caught} of {faulty} faults, passed {right['sound']} of {asked['sound']} sound")
    print("  wrong:", ", ".join(f"{kind} {count}/{asked[kind]}" for kind, count in (asked - right).most_common()))


def cold_seconds(folder: str) -> float:
    started = time.perf_counter()
    command = ["--workspace", folder, "check", "进口头层牛皮，防水50米，出门随手一背就走。", "--title", "帆布包"]
    subprocess.run([sys.executable, "-m", "kgcopy", *command], check=True, capture_output=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
