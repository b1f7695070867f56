"""What is asked of the ads' verbs, and what they give back."""

from dataclasses import dataclass

from kgcopy.copywriting.request import Request


@dataclass(frozen=True)
class AdRequest:
    writer: str
    n: int = 1
    raw: bool = False

    def __post_init__(self) -> None:
        Request(self.writer, n=self.n)  # it checks n


@dataclass(frozen=True)
class Ad:
    id: str | None
    title: str  # the page's
    ad_title: str | None
    ad_body: str | None
    predicted_ctr: float | None  # null without a click model
    reason: str | None  # why a part is missing
    run_id: str
    machine_written: bool = True


@dataclass(frozen=True)
class Scored:
    id: str | None
    text: str
    rank: int | None = None  # this and the rest are null for a row with no headline
    predicted_lift: float | None = None  # over the average text that the click model saw: 1.1 is a tenth more clicks
    predicted_ctr: float | None = None
