"""The writers of a snapshot, and the values that each control accepts."""

import json
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from safetensors import SafetensorError, safe_open

from kgcopy.copywriting.request import Request, check_known
from kgcopy.copywriting.vetted.lists import listed
from kgcopy.copywriting.vetted.subject import STYLE_SLOTS, slots_of
from kgcopy.guard.law import LIST_FILE, Law
from kgcopy.runtime.models import DEFAULT_WRITER, OWN_FILES, Folders
from kgcopy.writer.config import KINDS
from knowledge.text.normalizing import normalize
from warehouse.errors import InputError

LEARNED = ("aspect", "user", "category")


def writers(stages: Folders) -> dict[str, Path]:
    """The build's writer also answers to its preset's name, until `train` gives that name to another."""
    named = ((name.removeprefix(OWN_FILES), stage) for name, stage in stages.items())
    added = {name.removeprefix("writer:"): stage for name, stage in named if name.startswith("writer:")}
    if "writer" not in stages:
        return added
    return dict.fromkeys([DEFAULT_WRITER, _blueprint(stages["writer"])["preset"]], stages["writer"]) | added


def known_controls(stages: Folders, writer: str) -> dict[str, list[str]]:
    known = {DEFAULT_WRITER: stages["writer"]} | writers(stages)  # it takes a build
    check_known("writer", writer, known)
    learned = {control: list(values) for control, values in _learned(known[writer]).items()}
    styles = [word for slot in STYLE_SLOTS for word in listed("slots")[slot]["words"].split()]
    return {"writer": list(known), **learned, "kind": list(KINDS), "style": styles}


def checked(request: Request, stages: Folders, law: Law) -> Request:
    """Return the request with its styles normalised, once every control is known to be possible."""
    known = known_controls(stages, request.writer)
    for control in LEARNED:
        check_known(control, getattr(request, control), known[control])
    vocabulary = _blueprint(writers(stages)[request.writer])["vocabulary"]
    styles = tuple(map(normalize, request.style))
    for style in styles:
        if not slots_of(style) and (len(style) < 2 or style not in vocabulary["words"][: vocabulary["writable"]]):
            check_known("style", style, known["style"])
    if not request.raw and (phrase := law.breach(normalize("、".join([request.template or "", *styles])))):
        raise InputError(
            f"Advertising may not say {phrase}. Take it out, or allow it with a line !{phrase} in the workspace's "
            f"{LIST_FILE}."
        )
    return replace(request, style=styles)


@lru_cache(8)
def _learned(writer: Path) -> dict[str, list[str]]:
    values = [value.partition("=") for value in _blueprint(writer)["vocabulary"]["values"]]
    return {control: [value for name, _, value in values if value and name == control] for control in LEARNED}


@lru_cache(8)
def _blueprint(writer: Path) -> dict:
    """Read from the file's header, so that this process needs no torch."""
    try:
        with safe_open(writer / "writer.safetensors", "numpy") as file:
            return json.loads(file.metadata()["notes"])["blueprint"]
    except SafetensorError as error:
        raise InputError(f"The writer in {writer} is damaged ({error}). Remove it and train it again.") from error
