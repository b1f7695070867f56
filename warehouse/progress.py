"""Progress, shown whenever logging is set to INFO: as a bar on a terminal, and otherwise as whole log lines."""

import logging
import sys
import threading
from contextvars import ContextVar

from tqdm import tqdm

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 10
shares_terminal = ContextVar("shares_terminal", default=False)  # bars from several processes overwrite each other


class _Bar(tqdm):
    _lock = threading.RLock()  # tqdm's own is a semaphore, which a killed process leaks


class _Log:
    def write(self, text: str) -> None:
        if text.strip():
            logger.info("%s", text.strip())


def progress(description: str, total: int | None = None, unit: str = "rows") -> tqdm:
    """Return a bar to use as a context manager. Work that ends within a second shows none."""
    is_drawn = sys.stderr.isatty() and not shares_terminal.get()
    as_lines = {"file": _Log(), "ncols": 0, "mininterval": SECONDS_BETWEEN_LINES, "maxinterval": float("inf")}
    return _Bar(
        desc=description,
        total=total,
        unit=f" {unit}",
        delay=1,
        disable=not logger.isEnabledFor(logging.INFO),
        **({} if is_drawn else as_lines),
    )
