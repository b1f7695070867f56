"""The models that features train and add to a snapshot: their names, their inputs, and which are the demo's."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from warehouse.errors import InputError
from warehouse.store.snapshots import Stages, Store

logger = logging.getLogger(__name__)

Folders = Mapping[str, Path]  # of stages, by name
Report = dict[str, Any]
MakeStages = Callable[[Stages], tuple[dict[str, Path], Report]]
AddStages = Callable[[Store, str, MakeStages], Report]  # runs a named job, and publishes what it makes

SAMPLE = Path(__file__).parent.with_name("sample")
DEMO = "demo"  # the job of a snapshot that was made from the sample
OWN_FILES = "model:"  # starts the name of a stage that was trained on files of its own, and so outlives any build
DEFAULT_WRITER = "default"
NAME = re.compile(r"\w[\w.-]{0,39}")


def writer_stage(before: Folders, name: str, own_files: bool = False) -> str:
    """Return the stage's name. A writer with `own_files`, its segmenter among them, outlives any build."""
    if not NAME.fullmatch(name) or name == DEFAULT_WRITER:
        raise InputError(
            f"A writer cannot be named {name!r}. Use up to 40 letters, digits, _ . or -, but not {DEFAULT_WRITER}."
        )
    of_build, of_files = f"writer:{name}", f"{OWN_FILES}writer:{name}"
    stage, other = (of_files, of_build) if own_files else (of_build, of_files)
    if other in before:
        raise InputError(f"A writer of another sort is named {name}. Choose another --name.")
    if stage in before:
        logger.info("This replaces the writer %s. `kgcopy rollback` brings it back.", name)
    return stage


def is_of_demo(store: Store, stage: Path | None) -> bool:
    """Later snapshots only inherit a stage, so the first one that has it tells."""
    snapshots = store.ledger().snapshots.values()
    jobs = (one.job for one in snapshots if stage in {store.root / folder for folder in one.stages.values()})
    return next(jobs, None) == DEMO


def check_replaceable(store: Store, stages: Iterable[Path | None]) -> None:
    if any(stage and not is_of_demo(store, stage) for stage in stages):
        raise InputError(f"The sample would replace your own models in {store.root}. Name another with --workspace.")
