"""The options that benchmarks share, and their scratch workspaces."""

import argparse
import shutil
from pathlib import Path

from kgcopy import Workspace

WORK = Path(__file__).with_name("work")


def data_parser(description: str) -> argparse.ArgumentParser:
    found = argparse.ArgumentParser(description=description)
    found.add_argument("--data", type=Path, default=Path("../shared/data"))
    return found


def parser(description: str) -> argparse.ArgumentParser:
    found = data_parser(description)
    found.add_argument("--workspace", type=Path, default=WORK / "full", help="as made by benchmarks.build")
    return found


def scratch_copy(workspace: Path, name: str) -> Workspace:
    shutil.rmtree(WORK / name, ignore_errors=True)
    return Workspace(shutil.copytree(workspace, WORK / name))
