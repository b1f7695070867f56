"""What an evaluation gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scores:
    """One way of writing, against the experts' copy. All but the last two figures are percentages."""

    method: str
    bleu: float
    rouge_1: float
    rouge_2: float
    rouge_l: float
    distinct_2: float  # word bigrams that are new, over all the copies
    distinct_4: float
    repetition: float  # words of two characters or more that their copy has already used
    coverage: float  # title words that the copy has
    characters: float
    pairs: int


@dataclass(frozen=True)
class Check:
    check: str
    passed: float  # a percentage
    cases: int


@dataclass(frozen=True)
class Evaluation:
    writer: str
    scores: list[Scores]
    checks: list[Check]
