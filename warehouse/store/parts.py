"""A stage whose rows lie in parts, which later stages share by hard link. A small change then writes one small part."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from warehouse.store.stages import load_table, save_tables

PARTS = "parts"


def part_folders(stage: Path) -> list[Path]:
    """A stage that was not saved in parts has none."""
    return sorted(stage.glob(f"{PARTS}/*"))


@dataclass(frozen=True)
class Parts:
    """Row i of the stage is row `row[i]` of the part in `folders[part[i]]`. A part may hold rows that nothing uses."""

    folders: Sequence[Path]
    part: np.ndarray
    row: np.ndarray

    @classmethod
    def load(cls, stage: Path) -> Self:
        places = load_table(stage, "places")
        return cls(part_folders(stage), places["part"].to_numpy(), places["row"].to_numpy())

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.folders, self.part[rows], self.row[rows])

    def with_new(self, folders: Sequence[Path], rows: Sequence[np.ndarray]) -> Self:
        """Return these parts and more, each of which holds the stage's `rows` that go with it, in that order."""
        part, row = self.part.copy(), self.row.copy()
        for number, held in enumerate(rows, len(self.folders)):
            part[held], row[held] = number, np.arange(len(held))
        return type(self)([*self.folders, *folders], part, row)

    def uses(self) -> np.ndarray:
        """Count the stage's rows in each part."""
        return np.bincount(self.part, minlength=len(self.folders))

    def by_part(self) -> Iterator[tuple[Path, np.ndarray]]:
        """Yield each part that is used, with the rows of the stage that it holds."""
        groups = np.split(np.argsort(self.part, kind="stable"), np.cumsum(self.uses()))
        return ((folder, rows) for folder, rows in zip(self.folders, groups, strict=False) if len(rows))

    def joined_order(self) -> np.ndarray:
        """Return where each row of the stage lies once the pieces of `by_part` are joined."""
        return np.argsort(np.argsort(self.part, kind="stable"))

    def save(self, stage: Path) -> None:
        shutil.rmtree(stage / PARTS, ignore_errors=True)  # an interrupted job's
        is_used = self.uses() > 0
        part = (np.cumsum(is_used) - 1)[self.part]
        for number, old in enumerate(np.flatnonzero(is_used).tolist()):
            shutil.copytree(self.folders[old], stage / PARTS / f"{number:06}", copy_function=share_file)
        save_tables(stage, places=pa.table({"part": part.astype(np.int32), "row": self.row.astype(np.int32)}))


def share_file(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # a disk without links
        shutil.copyfile(source, target)
