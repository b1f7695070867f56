"""Finding stored files that were cut short or lost, as by a failed copy of the workspace."""

import json
import os
from contextlib import suppress
from pathlib import Path

from warehouse.errors import InputError

SIZES = ".sizes.json"
GIVEN = ("pairs", "catalog", "knowledge", "demand", "config")  # the stages that nothing else can give back
_PARQUET_END = b"PAR1"


class DamageError(InputError):
    """A stored file is not as it was written."""


def record_sizes(folder: Path) -> None:
    (folder / SIZES).unlink(missing_ok=True)  # it may be a link to an earlier stage's
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != SIZES)
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
    (folder / SIZES).write_text(json.dumps(sizes))


def find_damage(folder: Path) -> str | None:
    """Name a damaged file. In runs, and in stages of format 1, no sizes are recorded and only Parquet files tell."""
    try:
        for name, size in _recorded(folder).items():
            if (found := (folder / name).stat().st_size) != size:
                return f"{folder / name} is damaged: it has {found:,} of its {size:,} bytes"
        for path in folder.iterdir():
            if path.suffix == ".parquet" and not _is_whole(path):
                return f"{path} is damaged: its end is missing"
    except FileNotFoundError as error:
        return f"{error.filename} is missing"
    return None


def check_stage(name: str, folder: Path) -> None:
    if damage := find_damage(folder):
        raise DamageError(f"{damage}. {_remedy(name)}")


def _remedy(stage: str) -> str:
    if stage in GIVEN:
        command = "build" if stage == "config" else f"refresh --replace --{stage} FILE"
        return f"Restore it from a backup, or run `kgcopy rollback`, or `kgcopy {command}` with your files."
    return "Run `kgcopy refresh` to repair the workspace."


def _recorded(folder: Path) -> dict[str, int]:
    with suppress(FileNotFoundError, ValueError):
        return json.loads((folder / SIZES).read_bytes())
    return {}


def _is_whole(parquet: Path) -> bool:
    with parquet.open("rb", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - len(_PARQUET_END), 0))
        return size > 2 * len(_PARQUET_END) and file.read() == _PARQUET_END
