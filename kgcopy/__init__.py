"""Knowledge-based copywriting, tag mining and product recall for Chinese e-commerce."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgcopy.pipeline.config import BuildConfig
    from kgcopy.workspace import Workspace
    from kgcopy.writer.config import WriterConfig
    from warehouse.errors import BusyError, InputError, JobError
    from warehouse.reading.options import ReadOptions

# Nothing leaves the machine. These libraries read their switch as they are imported, and workers inherit it.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

__all__ = ["BuildConfig", "BusyError", "InputError", "JobError", "ReadOptions", "Workspace", "WriterConfig"]

_HOMES = {
    "BuildConfig": "kgcopy.pipeline.config",
    "BusyError": "warehouse.errors",
    "InputError": "warehouse.errors",
    "JobError": "warehouse.errors",
    "ReadOptions": "warehouse.reading.options",
    "Workspace": "kgcopy.workspace",
    "WriterConfig": "kgcopy.writer.config",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that a worker or a command loads only what it needs.
    if name not in _HOMES:
        raise AttributeError(f"module 'kgcopy' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
