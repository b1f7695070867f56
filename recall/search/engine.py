"""The ways into `search` and `credit`. As they stand they run on NumPy, and `compiled` has them as machine code."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from recall.search import credit, primitives, search
from recall.search.primitives import Ints


class Engine(NamedTuple):
    nearest: Callable[..., Ints] = search.nearest
    rank: Callable[..., tuple[Ints, np.ndarray]] = search.rank
    score: Callable[..., np.ndarray] = search.score
    credit: Callable[..., tuple[np.ndarray, Ints]] = credit.credit
    dots: Callable[..., Ints] = primitives.dots
