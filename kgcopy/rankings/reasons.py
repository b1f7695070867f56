"""Why a product is on no list. Each rule that drops products records one of these for them."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from recall.curation.wording import Wording, say

Reasons = NDArray[np.int8]


class Reason(IntEnum):
    NONE = 0
    BARRED = auto()
    NO_TYPE = auto()
    VAGUE_TYPE = auto()
    SMALL_TYPE = auto()
    STRAY = auto()
    SPARE = auto()
    NO_KEYWORD = auto()
    OUTRANKED = auto()
    DECISION = auto()

    def wording(self, product_type: str | None) -> Wording:
        return say(f"unranked_{self.name.lower()}", type=product_type)
