"""The writers of a snapshot, and the values that each control accepts."""

import json
from functools import lru_cache
from pathlib import Path

from safetensors import safe_open

from kgcopy.stored import Stages
from kgcopy.writing.request import DEFAULT_WRITER, KINDS, Request, check_known

LEARNED = ("aspect", "user", "category")


def writers(stages: Stages) -> dict[str, Path]:
    added = {name.removeprefix("writer:"): stage for name, stage in stages.items() if name.startswith("writer:")}
    return {DEFAULT_WRITER: stages["writer"]} | added


def known_controls(stages: Stages, writer: str) -> dict[str, list[str]]:
    known = writers(stages)
    check_known("writer", writer, known)
    values = [value.partition("=") for value in _learned_values(known[writer])]
    learned = {control: [value for name, _, value in values if value and name == control] for control in LEARNED}
    return {"writer": list(known), **learned, "kind": list(KINDS), "style": []}


def check_controls(stages: Stages, request: Request) -> None:
    known = known_controls(stages, request.writer)
    for control in LEARNED:
        check_known(control, getattr(request, control), known[control])


@lru_cache(8)
def _learned_values(writer: Path) -> list[str]:
    """Read from the file's header, so that this process needs no torch."""
    with safe_open(writer / "writer.safetensors", "numpy") as file:
        return json.loads(file.metadata()["notes"])["blueprint"]["vocabulary"]["values"]
