"""What summarising takes and gives back. Importing it loads nothing heavy."""

from dataclasses import KW_ONLY, dataclass

from kgcopy.runtime.models import OWN_FILES
from kgcopy.runtime.options import Exports, Paths, Sharded, Texts, option
from kgcopy.writer.config import OnDevice
from warehouse.errors import InputError

METHODS = ("lead", "extract", "pointer")  # simplest first, which settles a tie
MOST_CHARACTERS = 100_000
READ_CHARACTERS = 4_000  # of a text, by the pointer and in training; the network reads fewer words still
MOST_PAIRS = 50_000
LESSONS_STAGE, WRITER_STAGE = f"{OWN_FILES}summaries", f"{OWN_FILES}summary_writer"


@dataclass(frozen=True)
class SummarizeRequest(Exports, Sharded, OnDevice):
    texts: Texts = option((), "on the command line, - reads one text from standard input", flag="TEXT")
    input: Paths = option((), "tables of texts, or a Sohu news dump")
    _: KW_ONLY
    title: str | None = option(None, "of the typed texts")
    method: str | None = option(None, "default: extract, or the one that training found best", choices=METHODS)
    length: int | None = option(None, "the most characters", least=8, most=500)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (longest := max(map(len, self.texts), default=0)) > MOST_CHARACTERS:
            raise InputError(f"A text has {longest:,} characters. Give up to {MOST_CHARACTERS:,}: split it in parts.")
        if self.title and not self.texts:
            raise InputError(f"The title {self.title} has no text. For files, name a column with --column title=NAME.")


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
