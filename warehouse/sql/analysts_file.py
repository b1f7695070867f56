"""`warehouse.duckdb`, the analysts' self-contained copy of the tables.

It is a link to a file in a new folder each time. DuckDB keeps a session's write-ahead log beside the file that it
opened, and would replay that log into a new file at the same path.
"""

import json
import logging
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from warehouse.sql.database import Connection
from warehouse.sql.drafts import FILE, STAMP, Draft, header, read_stamp, seal, was_edited
from warehouse.store.snapshots import Store

logger = logging.getLogger(__name__)

EDITED = "Someone has written to %s, so it is kept. Delete its folder when done."


class AnalystsFile:
    def __init__(self, store: Store) -> None:
        self.path = store.root / FILE
        self._home = store.warehouses

    def lock(self) -> FileLock:
        """Hold this from choosing what the file will hold until it is in place."""
        return FileLock(self.path.with_suffix(".lock"))

    def holds(self, contents: str) -> bool:
        """A copy of a workspace may have the file itself in place of the link."""
        with suppress(FileNotFoundError):
            as_written = {"contents": contents, **seal(self.path)}
            folders = [self.path.resolve().parent] if self.path.is_symlink() else self._home.iterdir()
            return any(read_stamp(folder).items() >= as_written.items() for folder in folders)
        return False

    def newest_first(self) -> list[Path]:
        """Return the folders of the finished files."""
        written = {}
        for stamp in self._home.glob(f"*/{STAMP}"):
            with suppress(FileNotFoundError):
                written[stamp.parent] = stamp.stat().st_mtime_ns
        return sorted(written, key=written.__getitem__, reverse=True)

    def draft(self, *, patching: bool) -> Draft:
        return Draft(self._new_folder(), self.newest_first() if patching else ())

    @contextmanager
    def replaced(
        self, draft: Draft, connection: Connection, stages: Mapping[str, Path], contents: str
    ) -> Iterator[None]:
        """Finish the new file, run the block, and only then show the file to analysts."""
        folder = self._new_folder()
        try:
            logger.info("Writing %s", self.path)
            draft.update(connection, stages)
            written = {read_stamp(old).get("header") for old in self._home.glob("*")}
            self._remove_old(draft.folder)
            (draft.folder / "draft").write_text(draft.stamp(contents))
            self._home.mkdir(exist_ok=True)
            draft.folder.rename(folder)
            yield
        except BaseException:
            for unfinished in (draft.folder, folder):
                shutil.rmtree(unfinished, ignore_errors=True)
            raise
        (folder / "draft").rename(folder / STAMP)
        self._show(folder / FILE, written)

    def _new_folder(self) -> Path:
        return self._home / uuid.uuid4().hex[:12]

    def _show(self, file: Path, written: set[str | None]) -> None:
        link = file.with_name("link")
        try:
            link.symlink_to(file.relative_to(self.path.parent))
        except OSError:  # Windows, or a disk without links
            shutil.copyfile(file, link)  # the file stays, for the next refresh to patch
        try:
            self._keep_edited(written)
            link.replace(self.path)
        except PermissionError:
            link.unlink(missing_ok=True)
            logger.warning("%s is open and cannot be replaced. Close it and run `kgcopy warehouse`.", self.path)
        else:
            Path(f"{self.path}.wal").unlink(missing_ok=True)  # older clients keep their log beside the link

    def _keep_edited(self, written: set[str | None]) -> None:
        """Move aside a file that stands in place of the link, unless it has one of the headers that kgcopy wrote."""
        log = Path(f"{self.path}.wal")
        if self.path.is_symlink() or not self.path.exists() or (header(self.path) in written and not log.exists()):
            return
        folder = self._new_folder()
        folder.mkdir()
        (folder / STAMP).write_text(json.dumps({"header": "edited"}))
        for path in (self.path, log):
            with suppress(FileNotFoundError):
                path.rename(folder / path.name)
        logger.warning(EDITED, folder / FILE)

    def _remove_old(self, new: Path) -> None:
        """The file being replaced stays until the next time, for whoever is just opening it."""
        for folder in self._home.glob("*"):
            if was_edited(folder):
                logger.warning(EDITED, folder / FILE)
            elif folder != new and folder.resolve() != self.path.resolve().parent:
                shutil.rmtree(folder, ignore_errors=True)
