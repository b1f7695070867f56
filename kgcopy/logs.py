"""Where the five packages' messages and progress bars go."""

import logging

PACKAGES = ("kgcopy", "recall", "tagging", "knowledge", "warehouse")


def log_to_stderr(level: int = logging.INFO) -> None:
    """Show kgcopy's messages, and at INFO its progress bars, leaving other libraries quiet."""
    handler = logging.StreamHandler()
    for package in PACKAGES:
        logger = logging.getLogger(package)
        logger.setLevel(level)
        logger.handlers = [handler]
