"""Keeping small matrix products to the thread that asks for them."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so the first thread to want it sets it and the last lifts it.
_turn, _limit, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's other threads gain nothing on such work, spin between products, and stall one when a core is busy."""
    global _users
    with _turn:
        if not _users:
            _limit.enter_context(_libraries().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _turn:
            _users -= 1
            if not _users:
                _limit.close()


@cache
def _libraries() -> ThreadpoolController:
    """Those that use OpenMP are left alone, as their limit would be FAISS's and torch's too."""
    return ThreadpoolController().select(threading_layer="pthreads")
