"""The settings of tuning. Importing them does not load torch."""

from dataclasses import dataclass

from kgcopy.runtime.options import option
from kgcopy.writer.config import OnDevice, check_seed

ADS_WRITER = "ads"
PRETRAINED_WRITER = "pretrained"
TUNED = "-tuned"  # ends the usual name of a tuned writer
TITLE_KIND = "short_title"  # the kind of copy that an ad's title is; any other is a body


@dataclass(frozen=True, kw_only=True)
class TuningConfig(OnDevice):
    gamma: float = option(0.5, "the reward's weight against the likelihood of the writer's pairs", least=0, most=1)
    epochs: int = option(2, "passes over the pages", least=1)
    pages: int = option(1_000, "the most to tune on", least=1)
    seed: int = option(0, "of the sampling")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_seed(self.seed)
