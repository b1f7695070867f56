"""What the guard reports. Importing it loads nothing heavy."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Finding:
    text: str  # copy[start:end]
    rule: str
    reason: str
    start: int
    end: int


class Fault(NamedTuple):
    """A finding before it is traced back from the normalised text to the copy as written."""

    start: int
    end: int
    rule: str
    reason: str  # it goes on from the words at fault: "is a superlative"


def without_overlaps(faults: Iterable[Fault]) -> list[Fault]:
    """Return the faults in the order of the text. Of those that overlap, the first one given stays."""
    kept, taken = [], set[int]()
    for fault in faults:
        if taken.isdisjoint(places := range(fault.start, fault.end)):
            kept.append(fault)
            taken.update(places)
    return sorted(kept)
