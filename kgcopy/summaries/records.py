"""What summarising takes and gives back. Importing it loads nothing heavy."""

from dataclasses import dataclass

from kgcopy.copywriting.request import check_known
from kgcopy.runtime.models import OWN_FILES
from kgcopy.writer.config import DEVICES
from warehouse.errors import InputError

METHODS = ("lead", "extract", "pointer")  # simplest first, which settles a tie
LENGTHS = range(8, 501)
MOST_CHARACTERS = 100_000
READ_CHARACTERS = 4_000  # of a text, by the pointer and in training; the network reads fewer words still
MOST_PAIRS = 50_000
LESSONS_STAGE, WRITER_STAGE = f"{OWN_FILES}summaries", f"{OWN_FILES}summary_writer"


@dataclass(frozen=True)
class Request:
    method: str | None = None  # None takes the one that measured best
    length: int | None = None
    device: str = "auto"

    def __post_init__(self) -> None:
        check_known("method", self.method, METHODS)
        check_known("device", self.device, DEVICES)
        if self.length is not None and self.length not in LENGTHS:
            raise InputError(f"Cannot keep to {self.length!r} characters. Give {LENGTHS[0]} to {LENGTHS[-1]}.")


@dataclass(frozen=True)
class Summary:
    id: str | None
    title: str | None  # or the text's opening, where it has none
    summary: str | None
    method: str | None
    reason: str | None  # why there is no summary, or why another method made it
    run_id: str
    copy_id: int
    machine_written: bool = True


@dataclass(frozen=True)
class SummaryScores:
    """Percentages, but for the last two."""

    method: str
    rouge_1: float
    rouge_2: float
    rouge_l: float
    repetition: float  # words of two characters or more that their summary has already used
    repeated_3: float  # runs of three words that it has already used
    novel_1: float  # words that the text lacks
    novel_2: float
    novel_3: float
    characters: float
    texts: int

    @property
    def rouge(self) -> float:
        """The geometric mean, which the right words in the wrong order cannot win."""
        return (self.rouge_1 * self.rouge_2 * self.rouge_l) ** (1 / 3)
