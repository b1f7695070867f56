"""Progress bars, shown on standard error whenever logging is set to INFO."""

import logging
import sys

from tqdm import tqdm

logger = logging.getLogger(__name__)


def progress(description: str, total: int | None = None, unit: str = "rows") -> tqdm:
    """Return a bar to use as a context manager. Work that ends within a second shows none."""
    return tqdm(
        desc=description,
        total=total,
        unit=f" {unit}",
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 15,  # a job's log wants few lines
        disable=not logger.isEnabledFor(logging.INFO),
    )
