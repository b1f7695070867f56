"""Building, searching, training at the published size and writing on a GPU, then the same with the GPU hidden."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.arguments import WORK, data_parser
from benchmarks.build import TITLE, build_inputs, run
from benchmarks.commands import catalog_titles, time_command
from kgcopy import Workspace

FOLDER = WORK / "gpu"
EPOCHS = 4
TITLES = 20_000

report = partial(print, flush=True)


def build(data: Path) -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    report(f"build: {run(FOLDER, 'build', *build_inputs(data), '--device', 'cuda', '--epochs', EPOCHS)[0]:.0f} s")


def use(data: Path) -> None:
    published = ["--name", "published", "--size", "published", "--epochs", EPOCHS]
    report(f"train, published size: {run(FOLDER, 'train', 'kobe', *published)[0]:.0f} s")
    with patch.dict(os.environ, CUDA_VISIBLE_DEVICES=""):
        for command in (["recall", "通勤"], ["write", TITLE], ["write", "--raw", "--writer", "published", TITLE]):
            report(f"with no GPU, {' '.join(command)}: {run(FOLDER, *command)[0]:.1f} s")
    titles = catalog_titles(data, TITLES)
    with tempfile.TemporaryDirectory() as scratch:
        for flags in ("--raw", "--raw --writer published", "--raw --device cpu", "--device cpu", "--device cuda"):
            taken = time_command(FOLDER, titles, Path(scratch), *flags.split())
            report(f"write {flags}: {taken.seconds:.1f} s, {taken.words / taken.seconds:,.0f} words/s")
    report(Workspace(FOLDER).evaluate(data / "pairs/advertisegen_dev.json", checks=False).scores[0])


def search() -> None:
    """With faiss-gpu, a batch's candidates are exact. Without it, both runs are the CPU's."""
    tags, found = [tag.tag for tag in Workspace(FOLDER).tags()], []
    command = [sys.executable, "-m", "kgcopy", "--workspace", FOLDER, "recall", "--raw", "--top", "100", "--json", "--"]
    for label, hidden in (("as it is", {}), ("with no GPU", {"CUDA_VISIBLE_DEVICES": ""})):
        started = time.perf_counter()
        lines = subprocess.run([*command, *tags], env=os.environ | hidden, capture_output=True, check=True).stdout
        report(f"recall --raw for {len(tags):,} tags, {label}: {time.perf_counter() - started:.1f} s")
        found.append({(match["tag"], match["id"]) for match in map(json.loads, lines.splitlines())})
    report(f"the two share {len(found[0] & found[1]) / len(found[0]):.3f} of their products")


def main() -> None:
    options = data_parser(__doc__)
    options.add_argument("part", nargs="?", choices=["build", "use"], help="by default, both")
    arguments = options.parse_args()
    if arguments.part != "use":
        build(arguments.data)
    if arguments.part != "build":
        search()
        use(arguments.data)


if __name__ == "__main__":
    main()
