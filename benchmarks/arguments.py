"""What the benchmarks on a built workspace share."""

import argparse
import shutil
from pathlib import Path

from kgcopy import Workspace

WORK = Path(__file__).with_name("work")


def parser(description: str) -> argparse.ArgumentParser:
    found = argparse.ArgumentParser(description=description)
    found.add_argument("--data", type=Path, default=Path("../shared/data"))
    found.add_argument("--workspace", type=Path, default=WORK / "full", help="as made by benchmarks.build")
    return found


def scratch_copy(workspace: Path, name: str) -> Workspace:
    shutil.rmtree(WORK / name, ignore_errors=True)
    return Workspace(shutil.copytree(workspace, WORK / name))
