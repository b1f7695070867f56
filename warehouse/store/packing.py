"""Packing the log's short runs together, since a query pays for every file that it opens.

A pack is a folder like a run's that holds many. `pack.000003-000004` is the third and fourth packing in one: like a
binary counter, a new pack takes in the last ones that are no wider than itself, so packs are few and seldom rewritten.
What a pack has replaced stays for a while, for the queries that are reading it.
"""

import logging
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from warehouse.store.damage import find_damage
from warehouse.store.stages import PARTIAL, land, load_table

logger = logging.getLogger(__name__)

FEWEST_PACKED = 64  # runs
LONGEST_PACKED = 1 << 18  # bytes of copies in a run
WIDEST_PACK = 1 << 25  # bytes; beyond this it is not rewritten
ROWS_A_GROUP = 4_096
GRACE_SECONDS = 3_600
_PACK = re.compile(r"pack\.(\d+)-(\d+)")
_REQUEST = re.compile(r"[^.]+-\d{8}-\d{6}-\w+")  # unlike the runs of a build, which snapshots name by their folders


class Log:
    """The folders of the run log at one moment. A name with a dot is a pack, a run under way, or its shards."""

    def __init__(self, runs: Path) -> None:
        self._runs = runs
        names = [entry.name for entry in os.scandir(runs) if entry.is_dir()] if runs.exists() else []
        self._spans = {name: (int(match[1]), int(match[2])) for name in names if (match := _PACK.fullmatch(name))}
        self.packs, self.damaged, reached = list[Path](), list[str](), 0
        for name, (_, last) in sorted(self._spans.items(), key=lambda item: (item[1][0], -item[1][1])):
            if last > reached and self._is_whole(runs / name):
                self.packs.append(runs / name)
                reached = last
        self._held = {id: pack for pack in self.packs for id in load_table(pack, "run", ["run_id"])[0].to_pylist()}
        loose = sorted(name for name in names if "." not in name and name not in self._held)
        self.loose = [runs / name for name in loose if self._is_whole(runs / name)]
        live = {pack.name for pack in self.packs}
        self._replaced = [name for name in names if name in self._held or (name in self._spans and name not in live)]

    def folders(self) -> list[Path]:
        """Return the folders that together hold each whole run once."""
        return [*self.loose, *self.packs]

    def __len__(self) -> int:
        return len(self.loose) + len(self._held)

    def folder_of(self, run_id: str) -> Path | None:
        return self._held.get(run_id) or next((folder for folder in self.loose if folder.name == run_id), None)

    def short_runs(self) -> list[Path]:
        return [run for run in self.loose if _REQUEST.fullmatch(run.name) and _size(run) <= LONGEST_PACKED]

    def pack(self) -> None:
        if len(sources := self.short_runs()) < FEWEST_PACKED:
            return
        first = last = max((last for _, last in self._spans.values()), default=0) + 1
        for pack in reversed(self.packs):
            start, end = self._spans[pack.name]
            if end != first - 1 or end - start > last - first or _size(pack) > WIDEST_PACK:
                break
            sources, first = [pack, *sources], start
        _write_pack(self._runs / f"pack.{first:06}-{last:06}", sources)
        for source in sources:
            os.utime(source)

    def delete_replaced(self) -> None:
        for folder in (self._runs / name for name in self._replaced):
            if time.time() - folder.stat().st_mtime > GRACE_SECONDS and not find_damage(folder):
                shutil.rmtree(folder.rename(folder.with_name(f"{folder.name}{PARTIAL}")))

    def _is_whole(self, folder: Path) -> bool:
        missing = (
            f"{path} is missing" for name in ("run", "copies") if not (path := folder / f"{name}.parquet").exists()
        )
        if damage := find_damage(folder) or next(missing, None):
            self.damaged.append(damage)
        return not damage


def pack_runs(runs: Path) -> None:
    """Pack the short runs if there are enough. A request never fails for this, nor waits for another that is at it."""
    try:
        if len(list(runs.iterdir())) < FEWEST_PACKED:  # chance calls this, and must leave no trace in a short log
            return
        with suppress(Timeout), FileLock(runs / "pack.lock", blocking=False):
            log = Log(runs)
            log.delete_replaced()
            log.pack()
    except (OSError, pa.ArrowException) as error:
        logger.info("The run log is left unpacked: %s", error)


def _size(folder: Path) -> int:
    return (folder / "copies.parquet").stat().st_size


def _write_pack(folder: Path, sources: list[Path]) -> None:
    partial = folder.with_name(folder.name + PARTIAL)
    partial.mkdir(exist_ok=True)
    for name in ("run", "copies"):
        table = pa.concat_tables((load_table(source, name) for source in sources), promote_options="default")
        with (partial / f"{name}.parquet").open("wb") as file:
            pq.write_table(table, file, compression="zstd", row_group_size=ROWS_A_GROUP)
    land(partial, folder)
