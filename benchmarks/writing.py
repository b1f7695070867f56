"""Writers' quality on AdvertiseGen dev, and how well they obey their controls on held-out pairs."""

import logging
from dataclasses import asdict

from tabulate import tabulate

from benchmarks.arguments import parser, scratch_copy
from kgcopy.logs import log_to_stderr

PRESETS = {
    "kobe": {"preset": "kobe"},
    "kobe-no-knowledge": {"preset": "kobe", "knowledge": False},
    "kobe-no-attributes": {"preset": "kobe", "attributes": False},
    "pointer": {"preset": "pointer"},
    "style": {"preset": "style"},
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("part", nargs="?", choices=["default", "train", "presets"], default="default")
    arguments.add_argument("--epochs", type=int, default=1, help="for each of the presets")
    options = arguments.parse_args()
    log_to_stderr(logging.INFO)
    workspace = scratch_copy(options.workspace, f"writing-{options.part}")
    writers = {
        "default": {},
        "train": {"kobe": {"preset": "kobe"}},
        "presets": {name: settings | {"epochs": options.epochs} for name, settings in PRESETS.items()},
    }[options.part]
    for name, settings in writers.items():
        print(f"{name}: trained in {workspace.train(name=name, **settings)['seconds']} s")
    rows = []
    for name in writers or [None]:
        found = workspace.evaluate(options.data / "pairs" / "advertisegen_dev.json", writer=name, checks=False)
        rows += [{"writer": found.writer, **asdict(scores)} for scores in found.scores]
    print(tabulate(rows, "keys"))
    if options.part != "presets":
        print(tabulate(workspace.evaluate(writer=name).checks, "keys"))


if __name__ == "__main__":
    main()
