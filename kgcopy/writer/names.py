"""The writers of a snapshot by name, and what their files say of them. None of it loads torch."""

import json
from functools import lru_cache
from pathlib import Path

from safetensors import SafetensorError, safe_open

from kgcopy.runtime.models import DEFAULT_WRITER, OWN_FILES, Folders
from warehouse.errors import InputError

WRITER_FILE = "writer.safetensors"


def writers(stages: Folders) -> dict[str, Path]:
    """The build's writer also answers to its preset's name, until `train` gives that name to another."""
    named = ((name.removeprefix(OWN_FILES), stage) for name, stage in stages.items())
    added = {name.removeprefix("writer:"): stage for name, stage in named if name.startswith("writer:")}
    if "writer" not in stages:
        return added
    return dict.fromkeys([DEFAULT_WRITER, read_blueprint(stages["writer"])["preset"]], stages["writer"]) | added


@lru_cache(8)
def read_blueprint(writer: Path) -> dict:
    try:
        with safe_open(writer / WRITER_FILE, "numpy") as file:
            return json.loads(file.metadata()["notes"])["blueprint"]
    except SafetensorError as error:
        raise InputError(f"The writer in {writer} is damaged ({error}). Remove it and train it again.") from error


def learned_codes(writer: Path, control: str) -> list[str]:
    """Return the aspects, users or categories that the writer knows, as its pairs spell them."""
    values = (value.partition("=") for value in read_blueprint(writer)["vocabulary"]["values"])
    return [value for name, _, value in values if value and name == control]
