"""Where the five packages' messages and progress bars go."""

import logging
import sys

PACKAGES = ("kgcopy", "recall", "tagging", "knowledge", "warehouse")


class _OverBars(logging.StreamHandler):
    def format(self, record: logging.LogRecord) -> str:
        # A message takes the line of the bar that is showing, which draws itself again below.
        return ("\r\x1b[K" if sys.stderr.isatty() else "") + super().format(record)


def log_to_stderr(level: int = logging.INFO) -> None:
    """Show kgcopy's messages, and at INFO its progress bars, leaving other libraries quiet."""
    handler = _OverBars()
    for package in PACKAGES:
        logger = logging.getLogger(package)
        logger.setLevel(level)
        logger.handlers = [handler]
