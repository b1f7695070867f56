"""The settings of tuning. Importing them does not load torch."""

from dataclasses import dataclass

from kgcopy.writer.config import WriterConfig
from warehouse.errors import InputError

ADS_WRITER = "ads"
PRETRAINED_WRITER = "pretrained"
TUNED = "-tuned"  # ends the usual name of a tuned writer
TITLE_KIND = "short_title"  # the kind of copy that an ad's title is; any other is a body


@dataclass(frozen=True)
class TuningConfig:
    gamma: float = 0.5  # the weight of the reward; the rest is the likelihood of the writer's own pairs
    epochs: int = 2
    pages: int = 1_000  # the most pairs that an epoch reads
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        WriterConfig(epochs=self.epochs, seed=self.seed, device=self.device)  # it checks these three
        if not 0 <= self.gamma <= 1:
            raise InputError(f"The weight gamma is {self.gamma}. Give a number from 0 to 1.")
        if self.pages < 1:
            raise InputError(f"Cannot tune on {self.pages} pages. Give 1 or more.")
