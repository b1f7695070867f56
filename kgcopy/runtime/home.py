"""What every verb needs: the folder, and the snapshot that is current."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from kgcopy.runtime.snapshot import Current
from warehouse.errors import InputError, check_text
from warehouse.store.snapshots import Store

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Texts = str | Iterable[str]

DEFAULT_FOLDER = "kgcopy-data"


class Base:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder or os.environ.get("KGCOPY_WORKSPACE") or DEFAULT_FOLDER).expanduser().absolute()
        self._store = Store(self.folder)
        self._current: Current | None = None
        self._version: tuple[int, ...] = ()  # of the ledger that named it

    @property
    def current(self) -> Current:
        version = self._store.version()
        if self._current is None or version != self._version:
            snapshot = self._store.current()
            if self._current is None or self._current.snapshot != snapshot:
                self._current = Current(self._store, snapshot)
            self._version = version
        return self._current

    def _stages(self) -> Mapping[str, Path]:
        """Return the current snapshot's stages, or none in an empty workspace."""
        is_open = self._current is not None and self._store.version() == self._version
        return self.current.stages if is_open or self._store.ledger().current else {}


def as_paths(paths: Paths) -> list[Path]:
    return [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def as_texts(texts: Texts) -> list[str]:
    is_several = isinstance(texts, Iterable) and not isinstance(texts, str | bytes)
    return list(map(_as_text, texts if is_several else [texts]))


def _as_text(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"{text!r:.40} is not text. Give a string, or leave it out.")
    return check_text(text)


def export_target(out: str | os.PathLike[str] | None, inputs: Iterable[Path]) -> Path | None:
    """Refuse, before the long work, a file that cannot be written or that is one of the `inputs`."""
    if out is None:
        return None
    from warehouse.export import check_export_path

    target = Path(out).expanduser()
    check_export_path(target)
    if target.resolve() in (path.resolve() for path in inputs):
        raise InputError(f"{target} is also an input, and would be lost. Name another file with --out.")
    return target
