"""Timing `kgcopy write` on a file of titles."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pyarrow.compute as pc

from benchmarks.labelled import read_lines
from warehouse.store.runs import logged_copies


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Timing(NamedTuple):
    titles: float
    words: float
    seconds: float

    def beyond(self, other: "Timing") -> "Timing":
        return Timing(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))


def catalog_titles(data: Path, count: int) -> list[str]:
    """The writer was trained on the pairs, and has seen none of these."""
    titles = {product["title"] for product in read_lines(data / "catalog" / "products.jsonl")}
    return random.Random(0).sample(sorted(titles), count)


def time_command(workspace: Path, titles: list[str], folder: Path, *options: str) -> Timing:
    """Run the real command on a file, with its output going to another. Words are counted in the run's log."""
    source, output = folder / "titles.jsonl", folder / "copies.jsonl"
    source.write_text("".join(json.dumps({"title": title}) + "\n" for title in titles))
    command = [sys.executable, "-m", "kgcopy", "write", "--workspace", workspace, "--input", source, "--json", *options]
    with output.open("wb") as file:
        took = seconds(lambda: subprocess.run(command, stdout=file, stderr=subprocess.DEVNULL, check=True))
    run = workspace / "runs" / json.loads(output.read_bytes().splitlines()[0])["run_id"]
    words = sum(pc.sum(pc.list_value_length(rows["words"])).as_py() for rows in logged_copies(run, ["words"]))
    return Timing(len(titles), words, took)
