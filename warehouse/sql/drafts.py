"""The analysts' file while it is being written, and the stamp that says what a finished one holds."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import duckdb

from warehouse.progress import progress
from warehouse.sql.database import Connection
from warehouse.sql.saving import foundation, patch_database, save_database
from warehouse.store.atomic import sync
from warehouse.store.damage import find_damage

logger = logging.getLogger(__name__)

FILE = "warehouse.duckdb"
STAMP = "stamp.json"  # says what the file beside it holds, since an analyst's session may have that locked
HEADER_BYTES = 3 * 4096  # DuckDB rewrites these whenever it saves a change


class Draft:
    """It starts as a copy of the first of the `earlier` files that is fit to be patched, if any is."""

    def __init__(self, folder: Path, earlier: Iterable[Path] = ()) -> None:
        self.folder, self._earlier = folder, earlier
        self._holds: dict[str, str] = {}

    def begin(self, stages: Mapping[str, Path]) -> None:
        """Make the copy, which needs only the stages that no catalog changes."""
        self._holds = self._holds or self._copy_earlier(foundation(stages), stages["catalog"].parent)

    def update(self, connection: Connection, stages: Mapping[str, Path]) -> None:
        """Make the file hold what the connection does, whose snapshot has these stages. It may be called again."""
        wanted = {"foundation": foundation(stages), "catalog": stages["catalog"].name}
        self.begin(stages)
        if self._holds.get("foundation") != wanted["foundation"] or not self._patch(connection, stages["catalog"]):
            self._empty()
            with progress("Writing the warehouse", unit="tables") as bar:
                save_database(connection, self.folder / FILE, bar.update)
        self._holds = wanted
        sync(self.folder / FILE)

    def stamp(self, contents: str) -> str:
        return json.dumps({**self._holds, "contents": contents, **seal(self.folder / FILE)})

    def _copy_earlier(self, wanted: str, stages: Path) -> dict[str, str]:
        """DuckDB saves a change in free blocks and then rewrites the header. So a file that still has its header once
        it has been copied has given the copy none of an analyst's edits, not even one that was under way."""
        for folder in self._earlier:
            stamp, source, copy = read_stamp(folder), folder / FILE, self.folder / FILE
            with suppress(OSError):  # Windows has it locked, or it has just been deleted
                is_fit = stamp.get("foundation") == wanted and not find_damage(stages / stamp["catalog"])
                if is_fit and not was_edited(folder):
                    self._empty()
                    shutil.copyfile(source, copy)
                    if not was_edited(folder) and stamp.items() >= seal(copy).items():
                        return {name: stamp[name] for name in ("foundation", "catalog")}
        return {}

    def _patch(self, connection: Connection, catalog: Path) -> bool:
        try:
            return patch_database(connection, self.folder / FILE, catalog.with_name(self._holds["catalog"]), catalog)
        except duckdb.InterruptException:
            raise
        except duckdb.Error as error:
            logger.info("The last warehouse cannot be patched, so a new one is written: %s", error)
            with suppress(duckdb.TransactionException):
                connection.rollback()
            connection.execute("USE memory; DETACH DATABASE IF EXISTS saved")
            return False

    def _empty(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)


def was_edited(folder: Path) -> bool:
    stamp, file = read_stamp(folder), folder / FILE
    return bool(stamp) and file.exists() and (Path(f"{file}.wal").exists() or stamp["header"] != header(file))


def read_stamp(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return json.loads((folder / STAMP).read_bytes())
    return {}


def header(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.sha256(stream.read(HEADER_BYTES)).hexdigest()


def seal(file: Path) -> dict[str, object]:
    """Return the entries of a stamp that tell its file from any other."""
    return {"header": header(file), "bytes": file.stat().st_size}
