"""Separate queues for quick and slow work, so that neither waits for the other."""

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread

from warehouse.errors import BusyError

P = ParamSpec("P")
T = TypeVar("T")


class Lane:
    """Runs blocking calls on a few threads, and refuses at once when too many are waiting."""

    def __init__(self, work: str, threads: int, waiting: int) -> None:
        self._work = work
        self._threads = CapacityLimiter(threads)
        self._places = threads + waiting

    async def run(self, function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        if not self._places:
            raise BusyError(f"Too many requests are waiting for {self._work}. Try again shortly.")
        self._places -= 1
        try:
            return await to_thread.run_sync(partial(function, *arguments, **options), limiter=self._threads)
        finally:
            self._places += 1
