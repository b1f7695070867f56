"""The whole build on the shared data, from nothing, then cold commands on its workspace: time and peak memory."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil

from benchmarks.arguments import WORK, parser, scratch_copy
from kgcopy import Workspace

TITLE = "法式复古碎花雪纺连衣裙女夏收腰显瘦"
COLD_COMMANDS = [
    ["recall", "通勤", "遮肉", "小户型"],
    ["tags", "--top", "50"],
    ["link", TITLE],
    ["write", TITLE],
    ["write", "--raw", TITLE],
    ["check", "--title", TITLE, "雪纺面料轻盈飘逸，收腰设计更显瘦。"],
    ["inspect", TITLE],
    ["sql", "select * from tag2tag where tag = '显瘦' order by weight desc"],
]

# What holds torch, and the libraries under NumPy and FAISS, to AVX2. ONNX Runtime has no such switch.
AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "FAISS_SIMD_LEVEL": "AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def run(workspace: Path, *arguments: object) -> tuple[float, float]:
    """Return a command's seconds, and the most gigabytes that it and its workers held at once."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "kgcopy", "--workspace", workspace, *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.2)
    if process.returncode:
        raise SystemExit(f"{command} exited with {process.returncode}")
    return time.perf_counter() - started, peak / 1e9


def build_inputs(data: Path) -> list[object]:
    knowledge = [data / "knowledge" / name for name in ("baike_shopping.jsonl", "ownthink_rebuilt.csv")]
    return [
        "--pairs",
        data / "pairs/train.jsonl",
        "--catalog",
        data / "catalog/products.jsonl",
        "--knowledge",
        *knowledge,
    ]


def time_smaller_jobs(data: Path, built: Path) -> None:
    """A week's copy and a shop's demand, each added to the whole build, and catalogs alone."""
    week, thousand, catalog = WORK / "week.jsonl", WORK / "thousand.jsonl", data / "catalog/products.jsonl"
    WORK.mkdir(exist_ok=True)
    week.write_bytes(b"\n".join((data / "pairs/test.jsonl").read_bytes().splitlines()[::3]))
    thousand.write_bytes(b"\n".join(catalog.read_bytes().splitlines()[::136]))
    for flag, path in (("--pairs", week), ("--demand", data / "demand/reviews.csv")):
        print(f"refresh {flag}: {run(scratch_copy(built, 'refreshed').folder, 'refresh', flag, path)[0]:.0f} s")
    for path in (thousand, catalog):
        shutil.rmtree(WORK / "alone", ignore_errors=True)
        print(f"build from {path.name} alone: {run(WORK / 'alone', 'build', '--catalog', path)[0]:.0f} s")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--cold-only", action="store_true", help="keep the workspace and skip the build")
    options.add_argument("--epochs", help="train for fewer, to measure memory sooner")
    options.add_argument("--avx2", action="store_true", help="time only the build, held to AVX2")
    arguments = options.parse_args()
    os.environ.update(AVX2 if arguments.avx2 else {})
    data, workspace = arguments.data, arguments.workspace
    if not arguments.cold_only:
        if (workspace / "workspace.json").exists():
            if not workspace.resolve().is_relative_to(WORK.resolve()):
                raise SystemExit(f"A build from nothing would delete {workspace}. Remove it, or give --cold-only.")
            shutil.rmtree(workspace)
        epochs, started = ["--epochs", arguments.epochs] if arguments.epochs else [], datetime.now(UTC)
        seconds, peak = run(workspace, "build", *build_inputs(data), *epochs)
        first = datetime.fromisoformat(Workspace(workspace).history()[0].published) - started
        print(f"build: {seconds:.0f} s, {peak:.2f} GB; first shelves after {first.total_seconds():.0f} s")
        if arguments.avx2:
            return
        time_smaller_jobs(data, workspace)
    for command in COLD_COMMANDS:
        seconds = statistics.median(run(workspace, "--quiet", *command)[0] for _ in range(5))
        print(f"cold {command[0]}{' --raw' * ('--raw' in command)}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
