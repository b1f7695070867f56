"""What ties a worker process to its parent: the two log alike, the parent reports Ctrl-C, and none is orphaned."""

import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import Pipe, resource_tracker
from multiprocessing.util import Finalize
from typing import Any

from loky.backend import resource_tracker as loky_tracker

from kgcopy.logs import PACKAGES, log_to_stderr
from warehouse.progress import shares_terminal

DIED = "A worker process died, most often for lack of memory. Free some and run the same command again."


class Lifeline:
    """Its workers end when it is `cut` or dropped, or when this process ends in any way."""

    def __init__(self) -> None:
        self._theirs, ours = Pipe(duplex=False)
        # A process that multiprocessing started, such as Dask's, would wait for idle workers for ever as it ends.
        self.cut = Finalize(self, _cut, (ours, self._theirs), exitpriority=0)

    def initializer(self, has_company: bool) -> Callable[[], None]:
        """Return what a new worker must call first. Start it with `interrupts_held`."""
        _start_tracker()
        return partial(_start, self._theirs, logging.getLogger(PACKAGES[0]).getEffectiveLevel(), has_company)


@contextmanager
def interrupts_held() -> Iterator[None]:
    """A new process inherits the hold, so Ctrl-C cannot raise a traceback in it while it is still importing."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it later would lift the hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _cut(ours: Any, theirs: Any) -> None:
    with ours, theirs:
        ours.send(None)  # a fork of this process may still hold the line open


def _start_tracker() -> None:
    """loky's tracker frees the semaphores of a killed job, and would warn of a leak as it did so."""
    usual = os.environ.get("PYTHONWARNINGS")
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
    try:
        loky_tracker.ensure_running()
    finally:
        if usual is None:
            del os.environ["PYTHONWARNINGS"]
        else:
            os.environ["PYTHONWARNINGS"] = usual


def _start(lifeline: Any, log_level: int, has_company: bool) -> None:
    log_to_stderr(log_level)
    shares_terminal.set(has_company)
    # The parent waits, and taking torch apart would last a third of a second. Semaphores are freed at priority 0.
    Finalize(None, os._exit, (0,), exitpriority=-1_000)
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # the parent does the talking
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})


def _exit_with_parent(lifeline: Any) -> None:
    # An orphan would go on writing into the stage that a rerun is resuming.
    with suppress(EOFError, OSError):
        lifeline.poll(None)
    os._exit(1)
