"""The values that each control accepts."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from kgcopy.copywriting.request import Controls
from kgcopy.copywriting.vetted.lists import listed
from kgcopy.copywriting.vetted.subject import STYLE_SLOTS, slots_of
from kgcopy.guard.law import LIST_FILE, Law
from kgcopy.runtime.models import DEFAULT_WRITER, Folders
from kgcopy.runtime.options import check_known
from kgcopy.writer.config import KINDS
from kgcopy.writer.names import read_blueprint, writers
from knowledge.text.normalizing import normalize
from warehouse.errors import InputError

LEARNED = ("aspect", "user", "category")


def known_controls(stages: Folders, writer: str) -> dict[str, list[str]]:
    known = {DEFAULT_WRITER: stages["writer"]} | writers(stages)  # it takes a build
    check_known("writer", writer, known)
    learned = {control: list(values) for control, values in _learned(known[writer]).items()}
    styles = [word for slot in STYLE_SLOTS for word in listed("slots")[slot]["words"].split()]
    return {"writer": list(known), **learned, "kind": list(KINDS), "style": styles}


def checked(request: Controls, stages: Folders, law: Law) -> Controls:
    """Return the request with its styles normalised, once every control is known to be possible."""
    known = known_controls(stages, request.writer)
    for control in LEARNED:
        check_known(control, getattr(request, control), known[control])
    vocabulary = read_blueprint(writers(stages)[request.writer])["vocabulary"]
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
    values = [value.partition("=") for value in read_blueprint(writer)["vocabulary"]["values"]]
    return {control: [value for name, _, value in values if value and name == control] for control in LEARNED}
