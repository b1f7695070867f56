"""What a request gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Written:
    id: str | None
    title: str
    copy: str | None
    reason: str | None  # why there is no copy
    run_id: str
    copy_id: int
    machine_written: bool = True


@dataclass(frozen=True)
class Attention:
    title_words: list[str]
    words: list[str]
    weights: list[list[float]]  # (words, title words); each row sums to 1
