"""What an evaluation is asked, and gives back."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from kgcopy.runtime.options import Paths, ReadsFiles, option

if TYPE_CHECKING:
    from kgcopy.writer.scores import Scores


@dataclass(frozen=True)
class EvaluateRequest(ReadsFiles):
    pairs: Paths = option((), "titles with expert copy; default: the pairs that training held out")
    _: KW_ONLY
    writer: str | None = option(None, "one that `kgcopy train` added; default: the build's", metavar="NAME")
    most: int = option(3_000, "score a sample of N pairs", least=1)
    checks: bool = option(True, "skip the checks of the controls", flag="--no-checks")


@dataclass(frozen=True)
class Check:
    check: str
    passed: float  # a percentage
    cases: int


@dataclass(frozen=True)
class Evaluation:
    writer: str
    scores: "list[Scores]"
    checks: list[Check]
