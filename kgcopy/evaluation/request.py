"""What an evaluation is asked, and gives back."""

from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

from kgcopy.runtime.options import Paths, ReadsFiles, option

if TYPE_CHECKING:
    from kgcopy.writer.scores import Scores


@dataclass(frozen=True)
class EvaluateRequest(ReadsFiles):
    pairs: Paths = option((), "titles with expert copy; default: the pairs that training held out")
    _: KW_ONLY
    labels: Paths = option((), "score shelves, not a writer: a file with tag, id and label (1 fits, 0 does not)")
    likes: bool = option(False, "score shelves against the likes and unlikes of `kgcopy curate`")
    writer: str | None = option(None, "one that `kgcopy train` added; default: the build's", metavar="NAME")
    most: int = option(3_000, "score a sample of N pairs", least=1)
    checks: bool = option(True, "skip the checks of the controls", flag="--no-checks")


@dataclass(frozen=True)
class Check:
    check: str
    passed: float  # a percentage
    cases: int


@dataclass(frozen=True)
class ShelfScores:
    tag: str | None  # None for all the tags together
    system: str  # kgcopy, or BM25 with shelves of the same length
    ndcg_at_10: float | None  # of the ranking; the rest is of the finished shelf
    precision: float | None
    recall: float | None
    f1: float | None
    shelved: int
    fitting: int


@dataclass(frozen=True)
class Evaluation:
    writer: str | None
    scores: "list[Scores]"
    checks: list[Check]
    shelves: list[ShelfScores] = field(default_factory=list)
