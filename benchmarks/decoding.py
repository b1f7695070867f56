"""Writing speed beside CTranslate2's and Hugging Face's, in bulk and for one title, on all the cores."""

import itertools
import statistics
import tempfile
from pathlib import Path

from loky import cpu_count
from tabulate import tabulate

from benchmarks import yardstick
from benchmarks.arguments import parser, scratch_copy
from benchmarks.commands import catalog_titles, seconds, time_command
from benchmarks.yardstick import OWN_SHAPE, YARDSTICK, CTranslate, Model, Setting
from kgcopy import Workspace

TRIAL_TITLES, FINAL_TITLES, FINALISTS = 64, 640, 3
GENERATE_BATCHES = (16, 64)
SIZES = (8_000, 24_000)  # titles; the second less the first gives the steady rate


def best_speed(model: Model, cores: int) -> tuple[Setting, float]:
    with tempfile.TemporaryDirectory() as name:
        yardstick.save_model(folder := Path(name), model)

        def speed(setting: Setting, titles: int) -> float:
            return CTranslate(folder, model, setting).words_a_second(titles)

        finalists = sorted(yardstick.settings(cores), key=lambda each: speed(each, TRIAL_TITLES))[-FINALISTS:]
        return max(((each, speed(each, FINAL_TITLES)) for each in finalists), key=lambda pair: pair[1])


def bulk_rows(workspace: Path, scratch: Path, titles: list[str]) -> list[dict]:
    (setting, peer), (own_setting, alike) = (best_speed(model, cpu_count()) for model in (YARDSTICK, OWN_SHAPE))
    generate = max(yardstick.generate_words_a_second(batch, cpu_count()) for batch in GENERATE_BATCHES)
    time_command(workspace, titles[:1], scratch, "--raw")  # a build would have filled the caches
    few, many = (time_command(workspace, titles[:size], scratch, "--raw") for size in SIZES)
    composed = time_command(workspace, titles[: SIZES[0]], scratch)
    timings = {"write --raw": few, "write --raw, less the smaller run": many.beyond(few), "write": composed}
    speeds = {
        f"CTranslate2, the yardstick, {setting}": peer,
        f"CTranslate2, kgcopy's shape, {own_setting}": alike,
        "Hugging Face generate, the yardstick": generate,
    } | {f"{name}: {it.titles:,} titles in {it.seconds:.1f} s": it.words / it.seconds for name, it in timings.items()}
    return [
        {
            "In bulk (the peers are timed once loaded)": name,
            "words/s": round(speed),
            "× the yardstick": round(speed / peer, 2),
            "× kgcopy's shape": round(speed / alike, 2),
        }
        for name, speed in speeds.items()
    ]


def single_rows(workspace: Workspace, scratch: Path, titles: list[str]) -> list[dict]:
    """The contenders take turns, so that a busy spell slows them alike."""
    yardstick.save_model(scratch, YARDSTICK)
    peers = [CTranslate(scratch, YARDSTICK, Setting("int8", 1, threads, 1)) for threads in sorted({1, cpu_count()})]
    calls = {f"CTranslate2, {peer.setting}": lambda _, peer=peer: peer.write(1) for peer in peers}
    calls["Workspace.write(title, raw=True)"] = lambda title: workspace.write(title, raw=True)
    calls["Workspace.write(title)"] = workspace.write
    times: dict[str, list[float]] = {name: [] for name in calls}
    for first, (name, call) in itertools.product(range(0, len(titles), 20), calls.items()):
        times[name] += [seconds(lambda: call(title)) for title in titles[first : first + 20]]  # noqa: B023
    medians = {name: statistics.median(taken) for name, taken in times.items()}
    peer = min(list(medians.values())[: len(peers)])
    return [
        {"One title, warm": name, "median ms": round(1_000 * median, 1), "× CTranslate2": round(peer / median, 2)}
        for name, median in medians.items()
    ]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("part", nargs="?", choices=["bulk", "single"], help="by default, both")
    options = arguments.parse_args()
    workspace, titles = scratch_copy(options.workspace, "decoding"), catalog_titles(options.data, max(SIZES))
    with tempfile.TemporaryDirectory() as name:
        if options.part != "single":
            print(tabulate(bulk_rows(workspace.folder, Path(name), titles), "keys", intfmt=","), flush=True)
        if options.part != "bulk":
            print(tabulate(single_rows(workspace, Path(name), titles[-120:]), "keys"))


if __name__ == "__main__":
    main()
